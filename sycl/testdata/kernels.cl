// The kernels of the conformance suite.

__kernel void saxpy(__global const float *x, __global float *y, float a) {
	size_t i = get_global_id(0);
	y[i] += a * x[i];
}

__kernel void step_on(__global uint *x, uint add) {
	size_t i = get_global_id(0);
	x[i] = x[i] * 3 + add;
}

// slow takes a time in proportion to rounds, and then sets x[0] to 1.
__kernel void slow(__global uint *x, uint rounds) {
	uint state = x[0] | 1;
	for (uint i = 0; i < rounds; i++) state = (state ^ state >> 7) * 2654435761u;
	x[0] = state != 0; // it never is, which no compiler can tell
}

__kernel void where(__global int4 *out) {
	size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
	int group = get_local_size(0) * get_local_size(1) * get_local_size(2);
	out[(z * get_global_size(1) + y) * get_global_size(0) + x] = (int4)((int)x, (int)y, (int)z, group);
}

__kernel __attribute__((reqd_work_group_size(4, 1, 1))) void in_fours(__global int *out) {
	out[get_global_id(0)] = get_local_size(0);
}

__kernel void reverse_groups(__global int *x, __local int *tile) {
	size_t i = get_local_id(0);
	tile[i] = x[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	x[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
}

__kernel void is_null(__global int *out, __global float *maybe) { out[0] = maybe == 0 ? 1 : 2; }
