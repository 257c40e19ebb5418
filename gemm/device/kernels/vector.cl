// The kernel for CPUs, which any device can run. One work-item has the whole tile. It packs BK terms of B into
// vectors, and passes TM rows of A at a time over them.

#define VECTORS (BN / 16)

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void sgemm(PARAMETERS) {
	LOCATE;
	union { float16 vector[BK][VECTORS]; float scalar[BK][BN]; } packed;
	union { float16 vector[BM][VECTORS]; float scalar[BM][BN]; } sums;
	for (int i = 0; i < (m + TM - 1) / TM * TM; i++)
		UNROLL for (int v = 0; v < VECTORS; v++) sums.vector[i][v] = 0;

	for (int done = 0; done < k; done += BK) {
		const int terms = min(k - done, BK);
		for (int t = 0; t < terms; t++) {
			global const float *from = b + AT(B_ALONG_K, ldb, 0, done + t);
			if (!B_ALONG_K && n == BN) {
				UNROLL for (int v = 0; v < VECTORS; v++) packed.vector[t][v] = vload16(v, from);
			} else {
				for (int j = 0; j < BN; j++) packed.scalar[t][j] = from[AT(B_ALONG_K, ldb, min(j, n - 1), 0)];
			}
		}
		for (int top = 0; top < m; top += TM) {
			global const float *row[TM];
			float16 sum[TM][VECTORS];
			UNROLL for (int i = 0; i < TM; i++) {
				row[i] = a + AT(A_ALONG_K, lda, min(top + i, m - 1), done);
				UNROLL for (int v = 0; v < VECTORS; v++) sum[i][v] = sums.vector[top + i][v];
			}
			for (int t = 0; t < terms; t++)
				UNROLL for (int i = 0; i < TM; i++)
					UNROLL for (int v = 0; v < VECTORS; v++) sum[i][v] += row[i][AT(A_ALONG_K, lda, 0, t)] * packed.vector[t][v];
			UNROLL for (int i = 0; i < TM; i++)
				UNROLL for (int v = 0; v < VECTORS; v++) sums.vector[top + i][v] = sum[i][v];
		}
	}
	for (int i = 0; i < m; i++)
		for (int j = 0; j < n; j++) C(i, j) = RESULT(sums.scalar[i][j], ADDEND(i, j));
}
