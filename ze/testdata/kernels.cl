int __attribute__((overloadable)) __spirv_SpecConstant(int id, int fallback);

typedef struct { int factor; long term; } line;

kernel void scale(global int *x, int factor) { x[get_global_id(0)] *= factor; }

// Reverses each group through local memory, with an argument of every kind.
kernel void reverse(global int *x, local int *shared, line f, global int *unused) {
	shared[get_local_id(0)] = x[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	x[get_global_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)] * f.factor + f.term + __spirv_SpecConstant(7, 0);
}

// Sets x[1], and then runs until the host sets x[0].
kernel void spin(volatile global int *x) {
	x[1] = 1;
	while (!x[0]) {}
}
