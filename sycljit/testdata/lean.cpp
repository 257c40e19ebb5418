#include <gosycl/kernel.hpp>

using namespace gosycl;

GOSYCL_KERNEL void ids(uint32_t *out) {
  uint32_t *mine = out + 8 * global_linear_id();
  auto pack = [](index3 i) { return uint32_t(i.x + 100 * i.y + 10000 * i.z); };
  store(mine, uint8{pack(global_id()), pack(global_size()), pack(local_id()), pack(local_size()), pack(group_id()),
                    pack(group_count()), uint32_t(local_linear_id()), uint32_t(group_linear_id())});
}

inline int swap_ends(int x) {
  auto &shared = local_memory<int[16]>();
  shared[local_id().x] = x;
  barrier();
  return shared[15 - local_id().x];
}

// Three pieces of local memory, which must not overlap.
GOSYCL_GROUP_SIZE(16) GOSYCL_KERNEL void locals(int *data, local_ptr<int> given) {
  size_t i = global_id().x, l = local_id().x;
  auto &fixed = local_memory<int[16]>();
  fixed[l] = 100 * data[i];
  given[l] = 10000 * data[i];
  data[i] = swap_ends(data[i]) + fixed[15 - l] + given[15 - l];
}

template <class T, class Group> void collectives(Group g, T x, T *out) {
  T results[] = {reduce(g, x), reduce(g, x, minimum), reduce(g, x, maximum), inclusive_scan(g, x), exclusive_scan(g, x),
                 broadcast(g, x, 5), T(any_of(g, x == 3)), T(all_of(g, x != 3))};
  for (int i = 0; i < 8; i++) out[8 * global_linear_id() + i] = results[i];
}

template <class T> GOSYCL_GROUP_SIZE(4, 8) GOSYCL_KERNEL void whole(const T *in, T *out) {
  collectives(work_group, in[global_linear_id()], out);
}
template <class T> GOSYCL_GROUP_SIZE(32) GOSYCL_SUB_GROUP_SIZE(16) GOSYCL_KERNEL void part(const T *in, T *out) {
  collectives(sub_group, in[global_linear_id()], out);
}

GOSYCL_SUB_GROUP_SIZE(16) GOSYCL_KERNEL void lanes(uint32_t *out) {
  uint32_t i = global_id().x;
  barrier(sub_group);
  store(out + 4 * i, uint4{sub_group_id() * sub_group_size() + lane_id(), sub_group_count(), shuffle(i, 15 - lane_id()), shuffle_xor(i, 1)});
}

template <class T> GOSYCL_KERNEL void atomics(const T *in, T *out) {
  T x = in[global_id().x];
  atomic_add(out, x);
  atomic_sub<memory_order::acq_rel>(out + 1, x);
  atomic_min(out + 2, x);
  atomic_max(out + 3, x);
  atomic_update(out + 4, [x](T old) { return old + 2 * x; });
  if (atomic_compare_exchange<memory_order::seq_cst>(out + 5, 0, 7) == 0) atomic_store(out + 6, atomic_load(out + 6) + 1);
  if (atomic_exchange(out + 7, 9) == 0) atomic_add(out + 8, 1);
  atomic_fence();
}

#define INSTANCES(T) GOSYCL_INSTANTIATE(whole<T>); GOSYCL_INSTANTIATE(part<T>); GOSYCL_INSTANTIATE(atomics<T>);
INSTANCES(int)
INSTANCES(unsigned)
INSTANCES(long)
INSTANCES(float)
INSTANCES(double)

GOSYCL_KERNEL void bits(uint32_t *out) {
  auto &shared = local_memory<uint32_t>();
  uint32_t bit = 1u << local_id().x;
  if (local_id().x == 0) shared = 0;
  barrier();
  atomic_or(&shared, bit);
  atomic_and(out + 1, ~bit);
  atomic_xor(out + 2, 3 * bit);
  barrier();
  if (local_id().x == 0) store(out + 3, uint4{shared, popcount(shared), clz(shared), ctz(shared << 3)});
}

GOSYCL_KERNEL void vectors(float4 *out, const float *in) {
  float4 a = load<4>(in + 1), v = load<4>(in + 5);
  out[0] = fma(a, v, 1);
  out[1] = clamp(a - 3, -0.5f, 1) + abs(-v) + convert<float>(max(int4{1, 5, 2, 6}, 4));
  out[2].xyz = cross(a.xyz, v.xyz);
  out[2].w = dot(a, v);
  out[3].xy = normalize(float2{a.y, a.z});
  out[3].z = length(float2{a.y, a.z}) + float(half(a.x) * half(0.5f));
  out[3].w = isnan(sqrt(-a.x)) + 2 * isinf(a.x / 0) + 4 * isfinite(a.x);
}

GOSYCL_KERNEL void constants(float *out) { *out = GOSYCL_CONSTANT(3, 2) * GOSYCL_CONSTANT(4, 1.5f); }
