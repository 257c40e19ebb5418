// Each work-item finds the best score in one block of rows. The last block may be short.
kernel void block_maxima(global const float *scores, int rows, int block_rows, global float *maxima) {
	int first = get_global_id(0) * block_rows;
	float best = scores[first];
	for (int i = 1; i < min(block_rows, rows - first); i++)
		best = fmax(best, scores[first + i]);
	maxima[get_global_id(0)] = best;
}
