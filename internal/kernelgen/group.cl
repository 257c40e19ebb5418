// Combines each work-item's value in a tree, and gives all of them the result. `shared` is a local array of GROUP.
#if GROUP == 1
#define ACROSS_GROUP(combine, shared, value)
#else
#define ACROSS_GROUP(combine, shared, value)                          \
	shared[item] = value;                                             \
	barrier(CLK_LOCAL_MEM_FENCE);                                     \
	for (uint width = GROUP / 2; width > 0; width /= 2) {             \
		if (item < width)                                             \
			shared[item] = combine(shared[item], shared[item + width]); \
		barrier(CLK_LOCAL_MEM_FENCE);                                 \
	}                                                                 \
	value = shared[0];
#endif
