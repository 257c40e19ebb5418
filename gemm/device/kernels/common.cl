// What every kernel shares. A group computes a tile of BM x BN results from steps of BK terms, and a work-item
// TM x TN of them. A "line" is a row of op(A) or a column of op(B). A_ALONG_K and B_ALONG_K say that the terms of
// a line are neighbours in memory; otherwise the lines are.

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

// Element (i, j) is c[i*rowC + j*columnC], and its bias is bias[i*rowBias + j*columnBias]. A sum is cut into
// parts of partK terms, whose results lie partC apart. firstGroup numbers a launch's first group.
#define PARAMETERS \
	global const float *restrict a, global const float *restrict b, global const float *restrict bias, global float *c, \
	long offsetA, long offsetB, long offsetC, long lda, long ldb, long rowC, long columnC, \
	long strideA, long strideB, long strideC, long partC, \
	int m, int n, int k, int partK, int parts, int rowBias, int columnBias, int count, uint firstGroup, \
	float alpha, float beta, float low, float high

#define AT(alongK, ld, line, term) ((alongK) ? (line) * (ld) + (term) : (term) * (ld) + (line))

// LOCATE turns the parameters into those of the group's own tile. Tiles are taken in bands of 8 rows, so that
// the groups that run together share their operands in the cache.
#define LOCATE \
	const uint tilesM = (m + BM - 1) / BM, tilesN = (n + BN - 1) / BN, group = firstGroup + get_group_id(0); \
	const uint tile = group % (tilesM * tilesN), job = group / (tilesM * tilesN), part = job % parts, product = job / parts; \
	const uint band = tile / (8 * tilesN) * 8, inBand = tile - band * tilesN, height = min(8u, tilesM - band); \
	const int i0 = (band + inBand % height) * BM, j0 = inBand / height * BN, k0 = part * partK; \
	a += offsetA + product * strideA + AT(A_ALONG_K, lda, i0, k0); \
	b += offsetB + product * strideB + AT(B_ALONG_K, ldb, j0, k0); \
	c += offsetC + product * strideC + part * partC + i0 * rowC + j0 * columnC; \
	bias += i0 * rowBias + j0 * columnBias; \
	m = min(m - i0, BM), n = min(n - j0, BN), k = min(k - k0, partK)

#define C(i, j) c[(i) * rowC + (j) * columnC]
#define ADDEND(i, j) ((beta != 0 ? beta * C(i, j) : 0) + (rowBias | columnBias ? bias[(i) * rowBias + (j) * columnBias] : 0))
#define RESULT(sum, addend) limited(fma(alpha, sum, addend), low, high)

// Unlike clamp, limited keeps a NaN.
INLINE float limited(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
