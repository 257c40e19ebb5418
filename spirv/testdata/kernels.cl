// kernels.spv is this file, compiled with:
//   ocloc compile -file kernels.cl -device tgllp -spv_only -output_no_suffix
typedef struct config { char tag; long count; short3 extent; float weights[3]; } config;
typedef struct __attribute__((packed)) tight { char tag; long count; } tight;
typedef struct node { global struct node *next; int value; } node;

kernel void saxpy(global const float *x, global float *y, float a) {
  y[get_global_id(0)] += a * x[get_global_id(0)];
}

kernel void kinds(constant int *table, local float4 *scratch, global void *raw, uchar c, ulong n, float3 v,
                  config cfg, tight t, global node *list, read_only image2d_t image, sampler_t sampler) {
  scratch[c] = read_imagef(image, sampler, v.xy);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (ulong i = 0; i < n; i++) list->next->value += table[i] + cfg.weights[i] + t.count + sin(scratch[i].x);
}
