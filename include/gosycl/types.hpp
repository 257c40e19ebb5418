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
template <class _T, int _N> using vec = _T __attribute__((ext_vector_type(_N)));

#define GOSYCL_DETAIL_VECTORS(name, _T) \
  using name##2 = vec<_T, 2>; using name##3 = vec<_T, 3>; using name##4 = vec<_T, 4>; \
  using name##8 = vec<_T, 8>; using name##16 = vec<_T, 16>;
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

template <class _T> struct lane { using type = _T; };
template <class _T, int _N> struct lane<vec<_T, _N>> { using type = _T; };
template <class _T> using lane_t = typename lane<_T>::type;

// A parameter of this type is converted to T, and takes no part in deducing it.
template <class _T> struct identity { using type = _T; };
template <class _T> using same = typename identity<_T>::type;

template <class _T> inline constexpr bool is_float = __is_floating_point(lane_t<_T>);
template <class _T> inline constexpr bool is_signed = __is_signed(lane_t<_T>);

} // namespace detail

// Converts each lane by value: convert<float>(int4{1, 2, 3, 4}). A cast between vectors keeps the bits instead.
template <class _To, class _From, int _N> vec<_To, _N> convert(vec<_From, _N> v) { return __builtin_convertvector(v, vec<_To, _N>); }

template <class _To, class _From> _To bit_cast(_From x) { return __builtin_bit_cast(_To, x); }

// Read and write N consecutive numbers, which need only the alignment of one.
template <int _N, class _T> vec<_T, _N> load(const _T *p) {
  vec<_T, _N> v{};
#pragma unroll
  for (int i = 0; i < _N; i++) v[i] = p[i];
  return v;
}
template <class _T, int _N> void store(_T *p, vec<_T, _N> v) {
#pragma unroll
  for (int i = 0; i < _N; i++) p[i] = v[i];
}

} // namespace gosycl
