// OpenCL's maths functions, with its accuracy, for numbers and vectors. The arguments of a call are converted to
// the type that their sum has, so fmax(v, 0) works on a vector.
#pragma once

#include "types.hpp"

namespace gosycl {

#define GOSYCL_DETAIL_1(f) template <class _T> _T f(_T x) { return __spirv_ocl_##f(x); }
#define GOSYCL_DETAIL_2(f) \
  template <class _A, class _B, class _T = decltype(_A() + _B())> _T f(_A x, _B y) { return __spirv_ocl_##f(_T(x), _T(y)); }
#define GOSYCL_DETAIL_3(f) \
  template <class _A, class _B, class _C, class _T = decltype(_A() + _B() + _C())> _T f(_A x, _B y, _C z) { return __spirv_ocl_##f(_T(x), _T(y), _T(z)); }

GOSYCL_DETAIL_1(sin) GOSYCL_DETAIL_1(cos) GOSYCL_DETAIL_1(tan) GOSYCL_DETAIL_1(sinpi) GOSYCL_DETAIL_1(cospi)
GOSYCL_DETAIL_1(asin) GOSYCL_DETAIL_1(acos) GOSYCL_DETAIL_1(atan) GOSYCL_DETAIL_2(atan2)
GOSYCL_DETAIL_1(sinh) GOSYCL_DETAIL_1(cosh) GOSYCL_DETAIL_1(tanh)
GOSYCL_DETAIL_1(asinh) GOSYCL_DETAIL_1(acosh) GOSYCL_DETAIL_1(atanh)
GOSYCL_DETAIL_1(exp) GOSYCL_DETAIL_1(exp2) GOSYCL_DETAIL_1(exp10) GOSYCL_DETAIL_1(expm1)
GOSYCL_DETAIL_1(log) GOSYCL_DETAIL_1(log2) GOSYCL_DETAIL_1(log10) GOSYCL_DETAIL_1(log1p)
GOSYCL_DETAIL_1(sqrt) GOSYCL_DETAIL_1(rsqrt) GOSYCL_DETAIL_1(cbrt) GOSYCL_DETAIL_2(pow) GOSYCL_DETAIL_2(hypot)
GOSYCL_DETAIL_1(erf) GOSYCL_DETAIL_1(erfc) GOSYCL_DETAIL_1(tgamma) GOSYCL_DETAIL_1(lgamma)
GOSYCL_DETAIL_1(floor) GOSYCL_DETAIL_1(ceil) GOSYCL_DETAIL_1(trunc) GOSYCL_DETAIL_1(round) GOSYCL_DETAIL_1(rint)
GOSYCL_DETAIL_1(fabs) GOSYCL_DETAIL_2(fmin) GOSYCL_DETAIL_2(fmax) GOSYCL_DETAIL_2(fmod) GOSYCL_DETAIL_2(remainder)
GOSYCL_DETAIL_2(copysign) GOSYCL_DETAIL_2(nextafter) GOSYCL_DETAIL_3(fma) GOSYCL_DETAIL_3(mix)
GOSYCL_DETAIL_1(popcount) GOSYCL_DETAIL_1(clz) GOSYCL_DETAIL_1(ctz)

// Quicker, for float only, with whatever accuracy the device chooses.
GOSYCL_DETAIL_1(native_sin) GOSYCL_DETAIL_1(native_cos) GOSYCL_DETAIL_1(native_exp) GOSYCL_DETAIL_1(native_exp2)
GOSYCL_DETAIL_1(native_log) GOSYCL_DETAIL_1(native_log2) GOSYCL_DETAIL_1(native_sqrt) GOSYCL_DETAIL_1(native_rsqrt)

#undef GOSYCL_DETAIL_1
#undef GOSYCL_DETAIL_2
#undef GOSYCL_DETAIL_3

template <class _A, class _B, class _T = decltype(_A() + _B())> _T min(_A x, _B y) { return _T(y) < _T(x) ? _T(y) : _T(x); }
template <class _A, class _B, class _T = decltype(_A() + _B())> _T max(_A x, _B y) { return _T(x) < _T(y) ? _T(y) : _T(x); }
template <class _T, class _L, class _H> auto clamp(_T x, _L low, _H high) { return gosycl::min(gosycl::max(x, low), high); }

template <class _T> _T abs(_T x) {
  if constexpr (detail::is_float<_T>) return __spirv_ocl_fabs(x);
  else return x < _T(0) ? -x : x;
}

// For numbers only.
template <class _T> bool isnan(_T x) { return __builtin_isnan(x); }
template <class _T> bool isinf(_T x) { return __builtin_isinf(x); }
template <class _T> bool isfinite(_T x) { return __builtin_isfinite(x); }

template <class _T, int _N> _T dot(vec<_T, _N> a, vec<_T, _N> b) {
  _T sum = a[0] * b[0];
#pragma unroll
  for (int i = 1; i < _N; i++) sum += a[i] * b[i];
  return sum;
}
template <class _T> vec<_T, 3> cross(vec<_T, 3> a, vec<_T, 3> b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
template <class _T, int _N> _T length(vec<_T, _N> v) { return gosycl::sqrt(gosycl::dot(v, v)); }
template <class _T, int _N> vec<_T, _N> normalize(vec<_T, _N> v) { return v / gosycl::length(v); }

} // namespace gosycl
