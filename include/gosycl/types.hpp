// Numbers and vectors.
#pragma once

#define GOSYCL_DETAIL_EXTERNAL __attribute__((sycl_device))

namespace gosycl {

using size_t = __SIZE_TYPE__;
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using half = _Float16;

// A vector as in OpenCL C: operators work on each lane, and lanes are v.x, v.wzyx, v.lo or v[i].
// N is 2, 3, 4, 8 or 16. A vector of three takes the room of four.
template <class T, int N> using vec = T __attribute__((ext_vector_type(N)));

#define GOSYCL_DETAIL_VECTORS(name, T) \
  using name##2 = vec<T, 2>; using name##3 = vec<T, 3>; using name##4 = vec<T, 4>; \
  using name##8 = vec<T, 8>; using name##16 = vec<T, 16>;
GOSYCL_DETAIL_VECTORS(char, int8_t)
GOSYCL_DETAIL_VECTORS(short, int16_t)
GOSYCL_DETAIL_VECTORS(int, int32_t)
GOSYCL_DETAIL_VECTORS(long, int64_t)
GOSYCL_DETAIL_VECTORS(uchar, uint8_t)
GOSYCL_DETAIL_VECTORS(ushort, uint16_t)
GOSYCL_DETAIL_VECTORS(uint, uint32_t)
GOSYCL_DETAIL_VECTORS(ulong, uint64_t)
GOSYCL_DETAIL_VECTORS(half, half)
GOSYCL_DETAIL_VECTORS(float, float)
GOSYCL_DETAIL_VECTORS(double, double)
#undef GOSYCL_DETAIL_VECTORS

namespace detail {

template <class T> struct lane { using type = T; };
template <class T, int N> struct lane<vec<T, N>> { using type = T; };
template <class T> using lane_t = typename lane<T>::type;

// A parameter of this type is converted to T, and takes no part in deducing it.
template <class T> struct identity { using type = T; };
template <class T> using same = typename identity<T>::type;

template <class T> inline constexpr bool is_float = __is_floating_point(lane_t<T>);
template <class T> inline constexpr bool is_signed = __is_signed(lane_t<T>);

} // namespace detail

// Converts each lane by value: convert<float>(int4{1, 2, 3, 4}). A cast between vectors keeps the bits instead.
template <class To, class From, int N> vec<To, N> convert(vec<From, N> v) { return __builtin_convertvector(v, vec<To, N>); }

template <class To, class From> To bit_cast(From x) { return __builtin_bit_cast(To, x); }

// Read and write N consecutive numbers, which need only the alignment of one.
template <int N, class T> vec<T, N> load(const T *p) {
  vec<T, N> v{};
#pragma unroll
  for (int i = 0; i < N; i++) v[i] = p[i];
  return v;
}
template <class T, int N> void store(T *p, vec<T, N> v) {
#pragma unroll
  for (int i = 0; i < N; i++) p[i] = v[i];
}

} // namespace gosycl
