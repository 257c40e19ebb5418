// VARIANT tells the programs of a soak apart, so that a cache which mixes them up gives a wrong result.
__kernel void axpy(__global const uint *x, __global uint *y, uint a) {
	size_t i = get_global_id(0);
	uint v = x[i];
	y[i] = a * v + y[i] + VARIANT;
}

// churn takes long enough for a wait to be cancelled.
__kernel void churn(__global uint *y, uint rounds) {
	size_t i = get_global_id(0);
	uint v = y[i];
	for (uint r = 0; r < rounds; r++) v = (v ^ v >> 7) * 1664525u + 1u;
	y[i] = v;
}
