// The body of a kernel that puts the running sums of each block of p1 in p0, which may be p1. A work-item has
// a run of neighbouring elements. Small terms are added to each other before they meet large ones.
#define RUN (UNROLL * LANES)
local Key sums[2 * GROUP];
const uint item = get_local_id(0);
const ulong start = get_group_id(0) * BLOCK, end = min(start + BLOCK, n);
#ifdef CHAINED
const Key beforeBlock = p2[get_group_id(0)];
#else
const Key beforeBlock = 0;
#endif

Key beforeTile = 0;
for (ulong tile = start; tile < end; tile += TILE) {
	const ulong at = tile + item * RUN;
	const bool whole = at + RUN <= end;
	Key run[RUN];
	if (whole) {
#pragma unroll
		for (int j = 0; j < RUN; j += LANES) {
			const Keys keys = KEYS(LOAD(Ins, p1 + at + j));
			UNPACK(run + j, keys);
		}
	} else {
#pragma unroll
		for (int j = 0; j < RUN; j++)
			run[j] = at + j < end ? KEY(p1[at + j]) : 0;
	}
	Key sum = 0;
#pragma unroll
	for (int j = 0; j < RUN; j++) {
		const Key next = sum + run[j];
		run[j] = flag ? sum : next;
		sum = next;
	}

	Key beforeRun = beforeTile;
#if GROUP > 1
	// The halves of sums take turns, so a step needs one barrier.
	uint side = 0;
	sums[item] = sum;
	barrier(CLK_LOCAL_MEM_FENCE);
	for (uint reach = 1; reach < GROUP; reach *= 2) {
		if (item >= reach)
			sum += sums[side + item - reach];
		side ^= GROUP;
		sums[side + item] = sum;
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (item > 0)
		beforeRun += sums[side + item - 1];
	sum = sums[side + GROUP - 1];
	barrier(CLK_LOCAL_MEM_FENCE);
#endif
	beforeTile += sum;

#pragma unroll
	for (int j = 0; j < RUN; j++)
		run[j] = beforeBlock + (beforeRun + run[j]);
	if (whole) {
#pragma unroll
		for (int j = 0; j < RUN; j += LANES)
			STORE(Outs, p0 + at + j, PACK(run + j));
	} else {
#pragma unroll
		for (int j = 0; j < RUN; j++)
			if (at + j < end)
				p0[at + j] = VALUE(run[j]);
	}
}
