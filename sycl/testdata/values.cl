// Kernels that take every sort of value.

typedef float real;
typedef struct { int count; float scale; char tag; } config;
struct table { int entries[300]; };

__kernel void values(__global float *out, char c, ushort s, long l, real r, float4 v, int3 w, config f, struct table t) {
	float all[] = {c, s, l >> 40, r, v.x + 10 * v.w, w.x + 10 * w.z, f.count * f.scale + f.tag, t.entries[299]};
	for (int i = 0; i < 8; i++) out[i] = all[i];
}
