// The body of a kernel that combines each block of p1 into one element of p0.
local Key keys[GROUP];
const uint item = get_local_id(0);
ulong tile = get_group_id(0) * BLOCK;
const ulong end = min(tile + BLOCK, n);

Keys lanes = (Keys)(IDENTITY);
for (; tile + TILE <= end; tile += TILE)
	lanes = COMBINE(lanes, COMBINE_TILE(p1 + tile + item * LANES));
Key rest = IDENTITY;
for (ulong i = tile + item; i < end; i += GROUP)
	rest = COMBINE(rest, KEY(p1[i]));

Key key = COMBINE(COMBINE_LANES(lanes), rest);
ACROSS_GROUP(COMBINE, keys, key)
if (item == 0)
	p0[get_group_id(0)] = VALUE(key);
