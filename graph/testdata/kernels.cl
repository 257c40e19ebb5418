// No two of these commute, so a wrong order gives a wrong result.

__kernel void step_on(__global uint *x, uint add) {
	size_t i = get_global_id(0);
	x[i] = x[i] * 3 + add;
}

__kernel void mix_in(__global const uint *x, __global uint *y, uint add) {
	size_t i = get_global_id(0);
	y[i] = y[i] * 5 + x[i] + add;
}

// set_late sets x[0] after a time in proportion to rounds.
__kernel void set_late(__global uint *x, uint value, uint rounds) {
	uint state = x[0] | 1;
	for (uint i = 0; i < rounds; i++) state = (state ^ state >> 7) * 2654435761u;
	x[0] = state != 0 ? value : 0; // it never is 0, which no compiler can tell
}

__kernel void reverse(__global uint *x, __local uint *tile) {
	size_t i = get_local_id(0);
	tile[i] = x[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	x[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
}

// ends notes the first and the last byte of x, and then spoils them.
__kernel void ends(__global uchar *x, ulong size, __global uint *seen) {
	seen[0] += x[0] + x[size - 1] + 1;
	x[0] = x[size - 1] = 0x55;
}
