// The kernel for Intel GPUs. A sub-group of 16 keeps TM rows of 16 TN columns in registers. Each lane loads one
// row of A, which the others read from its registers at no cost, so there is no local memory and no barrier.

#define LANES 16

INLINE void fetch(float *to, global const float *from, long ld, bool alongK) {
	UNROLL for (int t = 0; t < BK; t += 4) {
		const float4 x = alongK ? vload4(0, from + t) : (float4)(from[t * ld], from[(t + 1) * ld], from[(t + 2) * ld], from[(t + 3) * ld]);
		to[t] = x.x, to[t + 1] = x.y, to[t + 2] = x.z, to[t + 3] = x.w;
	}
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1), intel_reqd_sub_group_size(LANES))) void sgemm(PARAMETERS) {
	LOCATE;
	const int lane = get_sub_group_local_id(), across = BN / (LANES * TN);
	const int top = get_sub_group_id() / across * TM, left = get_sub_group_id() % across * LANES * TN;
	if (top >= m || left >= n) return;

	// A line past the edge repeats the last, and its results are dropped.
	a += AT(A_ALONG_K, lda, min(top + lane % TM, m - 1), 0);
	global const float *column[TN];
	float sum[TM][TN];
	UNROLL for (int j = 0; j < TN; j++) {
		column[j] = b + AT(B_ALONG_K, ldb, min(left + j * LANES + lane, n - 1), 0);
		UNROLL for (int i = 0; i < TM; i++) sum[i][j] = 0;
	}
#define MULTIPLY(terms, load) { \
	float x[BK], y[TN][BK]; \
	load(x, a, lda, A_ALONG_K); \
	a += AT(A_ALONG_K, lda, 0, terms); \
	UNROLL for (int j = 0; j < TN; j++) { \
		load(y[j], column[j], ldb, B_ALONG_K); \
		column[j] += AT(B_ALONG_K, ldb, 0, terms); \
	} \
	UNROLL for (int t = 0; t < terms; t++) \
		UNROLL for (int i = 0; i < TM; i++) \
			UNROLL for (int j = 0; j < TN; j++) sum[i][j] = fma(sub_group_broadcast(x[t], i), y[j][t], sum[i][j]); \
}
#define FETCH_ONE(to, from, ld, alongK) to[0] = *from
	_Pragma("unroll 1") for (; k >= BK; k -= BK) MULTIPLY(BK, fetch)
	_Pragma("unroll 1") for (; k > 0; k--) MULTIPLY(1, FETCH_ONE)

	UNROLL for (int i = 0; i < TM; i++)
		UNROLL for (int j = 0; j < TN; j++) {
			const int row = top + i, at = left + j * LANES + lane;
			if (row < m && at < n) C(row, at) = RESULT(sum[i][j], ADDEND(row, at));
		}
}
