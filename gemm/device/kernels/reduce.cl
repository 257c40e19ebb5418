// The second launch of a product whose sums were cut into parts. It adds those up from a, always in one order.

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void sgemm(PARAMETERS) {
	const uint e = get_global_id(0), product = e / (m * n), i = e % (m * n) / n, j = e % n;
	if (product >= count) return;
	float sum = 0;
	_Pragma("unroll 8") for (int part = 0; part < parts; part++) sum += a[e + part * partC];
	c += offsetC + product * strideC;
	C(i, j) = RESULT(sum, ADDEND(i, j));
}
