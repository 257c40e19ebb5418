int callee(int x) { return -x; }
