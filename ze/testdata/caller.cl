int callee(int x);

kernel void call(global int *x) { x[get_global_id(0)] = callee(x[get_global_id(0)]); }
