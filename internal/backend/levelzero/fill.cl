// Each kernel sets n elements to the start of a pattern. `go generate` makes fill.spv from this file.

#define FILL(bytes, type, first) \
	__kernel void fill##bytes(__global type *to, ulong n, uint4 pattern) { \
		for (ulong i = get_global_id(0); i < n; i += get_global_size(0)) to[i] = first; \
	}

FILL(2, ushort, (ushort)pattern.x)
FILL(4, uint, pattern.x)
FILL(8, uint2, pattern.xy)
FILL(16, uint4, pattern)
