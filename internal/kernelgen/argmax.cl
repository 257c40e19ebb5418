// The body of a kernel that puts the greatest element of each block of p2 in p0, and its first index in p1.
// The loop over memory notes only the best tile. The work-items that hold the maximum then search theirs.
local Key keys[GROUP];
local uint places[GROUP];
const uint item = get_local_id(0);
const ulong start = get_group_id(0) * BLOCK;
const uint count = min(BLOCK, n - start), whole = count / TILE * TILE;
p2 += start;

Key best = IDENTITY;
uint bestTile = 0;
for (uint tile = 0; tile < whole; tile += TILE) {
	const Keys lanes = COMBINE_TILE(p2 + tile + item * LANES);
	const Key key = COMBINE_LANES(lanes);
	bestTile = key > best ? tile : bestTile;
	best = max(best, key);
}
Key bestOfRest = IDENTITY;
uint place = UINT_MAX;
for (uint i = whole + item; i < count; i += GROUP) {
	const Key key = KEY(p2[i]);
	if (key > bestOfRest || place == UINT_MAX)
		bestOfRest = key, place = i;
}

Key greatest = max(best, bestOfRest);
ACROSS_GROUP(max, keys, greatest)
if (bestOfRest != greatest)
	place = UINT_MAX;
if (whole > 0 && best == greatest) {
	for (uint j = 0; j < UNROLL * LANES; j++) {
		const uint i = bestTile + (j / LANES * GROUP + item) * LANES + j % LANES;
		place = min(place, KEY(p2[i]) == greatest ? i : UINT_MAX);
	}
}
ACROSS_GROUP(min, places, place)
if (item == 0) {
	p0[get_group_id(0)] = VALUE(greatest);
#ifdef CHAINED
	p1[get_group_id(0)] = p3[start + place];
#else
	p1[get_group_id(0)] = start + place;
#endif
}
