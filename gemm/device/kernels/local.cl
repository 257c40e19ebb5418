// The kernel for GPUs with fast local memory. Both operands pass through it, term by term, in two stages: one
// is multiplied while the other is filled. SLICES sets of work-items share the terms of each step, which keeps
// a group busy on a tile as thin as a vector. V floats are loaded at once.

#define TX (BN / TN)
#define TY (BM / TM)
#define STEP (BK / SLICES)
// Four floats of padding spread a transposing store over all banks.
#define PITCH(side) ((side) + 4)
#define STAGE (BK * (PITCH(BM) + PITCH(BN)))
#define LOADS(side) (((side) * BK / V + ITEMS - 1) / ITEMS)
#define OUTPUTS ((TY * BN + ITEMS - 1) / ITEMS)

// lineOf and termOf place load number e. Both pick bits of e, so the work-item's share and the constant share
// of e can be placed apart and added.
INLINE int lineOf(uint e, int side, bool alongK) { return alongK ? e / (8 / V) % side : e % (side / V) * V; }
INLINE int termOf(uint e, int side, bool alongK) { return (alongK ? e % (8 / V) * V + e / (8 / V * side) * 8 : e / (side / V)) % BK; }

// fetch loads a whole step and tests nothing: a line past the edge repeats the last, and its results are dropped.
// A vector may reach into the padding after a row, which only the last row lacks.
INLINE void fetch(float *to, global const float *from, long ld, int lines, uint id, int side, bool alongK) {
	UNROLL for (int i = 0; i < LOADS(side); i++) {
		const int line = min(lineOf(id, side, alongK) + lineOf(i * ITEMS, side, alongK), alongK ? lines - 1 : (lines - 1) & -V);
		global const float *p = from + AT(alongK, ld, line, termOf(id, side, alongK)) + AT(alongK, ld, 0, termOf(i * ITEMS, side, alongK));
#if V == 4
		const float4 x = *(global const float4 *)p;
		to[4 * i] = x.x, to[4 * i + 1] = x.y, to[4 * i + 2] = x.z, to[4 * i + 3] = x.w;
#else
		to[i] = *p;
#endif
	}
}

// fetchLast loads the step that holds the last term, with zeros after it.
INLINE void fetchLast(float *to, global const float *from, long ld, int lines, int terms, uint id, int side, bool alongK) {
	UNROLL for (int i = 0; i < LOADS(side) * V; i++) {
		const int line = lineOf(id, side, alongK) + lineOf(i / V * ITEMS, side, alongK) + (alongK ? 0 : i % V);
		const int term = termOf(id, side, alongK) + termOf(i / V * ITEMS, side, alongK) + (alongK ? i % V : 0);
		to[i] = term < terms ? from[AT(alongK, ld, min(line, lines - 1), term)] : 0;
	}
}

INLINE void stash(local float *to, const float *from, uint id, int side, bool alongK) {
	to += termOf(id, side, alongK) * PITCH(side) + lineOf(id, side, alongK);
	UNROLL for (int i = 0; i < LOADS(side); i++) {
		local float *p = to + termOf(i * ITEMS, side, alongK) * PITCH(side) + lineOf(i * ITEMS, side, alongK);
		if (V == 4 && !alongK) {
			*(local float4 *)p = (float4)(from[V * i], from[V * i + 1], from[V * i + 2], from[V * i + 3]);
		} else {
			UNROLL for (int v = 0; v < V; v++) p[v * PITCH(side)] = from[V * i + v];
		}
	}
}

// take reads a work-item's lines of one term: runs of four, between which lie those of the other work-items.
INLINE void take(float *to, local const float *from, int lines, int items) {
	UNROLL for (int i = 0; i < lines; i += 4) {
		const float4 x = *(local const float4 *)(from + i * items);
		to[i] = x.x, to[i + 1] = x.y, to[i + 2] = x.z, to[i + 3] = x.w;
	}
}

#define STASH \
	stash(memory + stage, nextA, id, BM, A_ALONG_K); \
	stash(memory + stage + BK * PITCH(BM), nextB, id, BN, B_ALONG_K)
#define TAKE(t) \
	take(x[(t) & 1], mineA + stage + (t) * SLICES * PITCH(BM), TM, TY); \
	take(y[(t) & 1], mineB + stage + (t) * SLICES * PITCH(BN), TN, TX)
// The columns are taken back and forth, so that each product shares an operand with the one before.
#define MULTIPLY(t) \
	UNROLL for (int i = 0; i < TM; i++) \
		UNROLL for (int z = 0; z < TN; z++) { \
			const int j = i & 1 ? TN - 1 - z : z; \
			sum[i][j] = fma(x[(t) & 1][i], y[(t) & 1][j], sum[i][j]); \
		}
// Each term is read while the one before it is multiplied.
#define ALL_BUT_ONE_TERM \
	UNROLL for (int t = 0; t < STEP - 1; t++) { \
		TAKE(t + 1); \
		MULTIPLY(t); \
	}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void sgemm(PARAMETERS) {
	local float4 vectors[LOCAL_FLOATS / 4];
	local float *memory = (local float *)vectors;
	LOCATE;
	// 32 neighbours cover 4 x 8 work-items, in an order that lets pairs of them share each read of local memory.
	const uint id = get_local_id(0) % ITEMS, slice = id / (TX * TY), inSlice = id % (TX * TY);
	const uint pair = TY > 1 ? 2 : 1, across = TX < 8 ? TX : 8;
	const uint ty = inSlice % pair + inSlice / (pair * across) % (TY / pair) * pair;
	const uint tx = inSlice / pair % across + inSlice / (across * TY) * across;
	local const float *mineA = memory + slice * PITCH(BM) + 4 * ty;
	local const float *mineB = memory + BK * PITCH(BM) + slice * PITCH(BN) + 4 * tx;

	float sum[TM][TN], x[2][TM], y[2][TN], nextA[LOADS(BM) * V], nextB[LOADS(BN) * V];
	UNROLL for (int i = 0; i < TM; i++)
		UNROLL for (int j = 0; j < TN; j++) sum[i][j] = 0;

	// The step that may be short goes first, so that the loop meets only whole ones.
	const int whole = max(k - 1, 0) / BK;
	int stage = 0;
	fetchLast(nextA, a + AT(A_ALONG_K, lda, 0, whole * BK), lda, m, k - whole * BK, id, BM, A_ALONG_K);
	fetchLast(nextB, b + AT(B_ALONG_K, ldb, 0, whole * BK), ldb, n, k - whole * BK, id, BN, B_ALONG_K);
	STASH;
	barrier(CLK_LOCAL_MEM_FENCE);
	TAKE(0);
	_Pragma("unroll 1") for (int left = whole; left >= PEEL; left--) {
		if (PEEL || left > 0) {
			fetch(nextA, a, lda, m, id, BM, A_ALONG_K);
			fetch(nextB, b, ldb, n, id, BN, B_ALONG_K);
		}
		a += AT(A_ALONG_K, lda, 0, BK), b += AT(B_ALONG_K, ldb, 0, BK);
		ALL_BUT_ONE_TERM;
		stage = STAGE - stage;
		STASH;
		barrier(CLK_LOCAL_MEM_FENCE);
		TAKE(0);
		MULTIPLY(STEP - 1);
	}
#if PEEL
	ALL_BUT_ONE_TERM;
	MULTIPLY(STEP - 1);
#endif

	// Results leave through local memory, one row of each work-item at a time. That adds up the slices, and
	// makes neighbours write neighbouring elements whatever the alignment of C.
	UNROLL for (int i = 0; i < TM; i++) {
#define EACH_OUTPUT \
	UNROLL for (int o = 0; o < OUTPUTS; o++) { \
		const int row = (id / BN + o * ITEMS / BN) * 4 + i / 4 * 4 * TY + i % 4, column = id % BN + o * ITEMS % BN; \
		if ((TY * BN >= ITEMS || id < TY * BN) && row < m && column < n)
		float addend[OUTPUTS];
		UNROLL for (int o = 0; o < OUTPUTS; o++) addend[o] = 0;
		if (beta != 0 || rowBias | columnBias) {
			EACH_OUTPUT addend[o] = ADDEND(row, column); }
		}
		barrier(CLK_LOCAL_MEM_FENCE);
		UNROLL for (int j = 0; j < TN; j += 4)
			vectors[(slice * TY + ty) * (BN / 4) + j / 4 * TX + tx] = (float4)(sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]);
		barrier(CLK_LOCAL_MEM_FENCE);
		EACH_OUTPUT {
			float total = memory[id + o * ITEMS];
			UNROLL for (int s = 1; s < SLICES; s++) total += memory[id + o * ITEMS + s * TY * BN];
			C(row, column) = RESULT(total, addend[o]);
		} }
	}
}
