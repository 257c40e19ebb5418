// Blurs along one axis with a binomial window of 9 pixels. Past the border, the nearest pixel stands in.
// The arithmetic is on integers, so every device gives the same result.

constant uint weights[9] = {1, 8, 28, 56, 70, 56, 28, 8, 1};

kernel void blur(global const ushort4 *in, global ushort4 *out, int2 size, int2 axis) {
	int2 here = (int2)(get_global_id(0), get_global_id(1));
	if (here.x >= size.x || here.y >= size.y)
		return;
	uint4 sum = 128;
	for (int i = 0; i < 9; i++) {
		int2 at = clamp(here + (i - 4) * axis, (int2)0, size - 1);
		sum += weights[i] * convert_uint4(in[at.y * size.x + at.x]);
	}
	out[here.y * size.x + here.x] = convert_ushort4(sum / 256);
}
