// The C functions behind std:: maths, memcpy and assert. Every compile starts with this file, so that a module needs
// no device library for them. Each is inline, with a name of its own and the C function's symbol: it conflicts with
// no declaration, and is compiled only if something calls that symbol.

template <class... _Args> __attribute__((sycl_device)) int __spirv_ocl_printf(const __attribute__((opencl_constant)) char *, _Args...);

namespace __gosycl_libc {

#define __GOSYCL_C(_R, _symbol, _params, ...) \
  inline _R __c_##_symbol _params __asm__(#_symbol); \
  inline _R __c_##_symbol _params { __VA_ARGS__; }

// A function in both precisions, whose type _T stands for.
#define __GOSYCL_REAL(_R, _name, _params, ...) \
  namespace __single { using _T = float; __GOSYCL_C(_R, _name##f, _params, return __VA_ARGS__) } \
  namespace __double { using _T = double; __GOSYCL_C(_R, _name, _params, return __VA_ARGS__) }
#define __GOSYCL_1(_name) __GOSYCL_REAL(_T, _name, (_T __x), __spirv_ocl_##_name(__x))
#define __GOSYCL_2(_name) __GOSYCL_REAL(_T, _name, (_T __x, _T __y), __spirv_ocl_##_name(__x, __y))

__GOSYCL_1(sin) __GOSYCL_1(cos) __GOSYCL_1(tan) __GOSYCL_1(asin) __GOSYCL_1(acos) __GOSYCL_1(atan) __GOSYCL_2(atan2)
__GOSYCL_1(sinh) __GOSYCL_1(cosh) __GOSYCL_1(tanh) __GOSYCL_1(asinh) __GOSYCL_1(acosh) __GOSYCL_1(atanh)
__GOSYCL_1(exp) __GOSYCL_1(exp2) __GOSYCL_1(exp10) __GOSYCL_1(expm1)
__GOSYCL_1(log) __GOSYCL_1(log2) __GOSYCL_1(log10) __GOSYCL_1(log1p) __GOSYCL_1(logb)
__GOSYCL_1(sqrt) __GOSYCL_1(cbrt) __GOSYCL_2(pow) __GOSYCL_2(hypot)
__GOSYCL_1(erf) __GOSYCL_1(erfc) __GOSYCL_1(tgamma) __GOSYCL_1(lgamma)
__GOSYCL_1(floor) __GOSYCL_1(ceil) __GOSYCL_1(trunc) __GOSYCL_1(round) __GOSYCL_1(rint)
__GOSYCL_1(fabs) __GOSYCL_2(fmin) __GOSYCL_2(fmax) __GOSYCL_2(fdim) __GOSYCL_2(fmod) __GOSYCL_2(remainder)
__GOSYCL_2(copysign) __GOSYCL_2(nextafter)
__GOSYCL_REAL(_T, fma, (_T __x, _T __y, _T __z), __spirv_ocl_fma(__x, __y, __z))
__GOSYCL_REAL(long, lrint, (_T __x), long(__spirv_ocl_rint(__x)))
__GOSYCL_REAL(long, llrint, (_T __x), long(__spirv_ocl_rint(__x)))
__GOSYCL_REAL(long, llround, (_T __x), long(__spirv_ocl_round(__x)))
__GOSYCL_REAL(int, ilogb, (_T __x), __spirv_ocl_ilogb(__x))
__GOSYCL_REAL(_T, ldexp, (_T __x, int __n), __spirv_ocl_ldexp(__x, __n))
__GOSYCL_REAL(_T, scalbn, (_T __x, int __n), __spirv_ocl_ldexp(__x, __n))
__GOSYCL_REAL(_T, scalbln, (_T __x, long __n), __spirv_ocl_ldexp(__x, int(__n < -9999 ? -9999 : __n > 9999 ? 9999 : __n)))
__GOSYCL_REAL(_T, frexp, (_T __x, int *__exponent), __spirv_ocl_frexp(__x, __exponent))
__GOSYCL_REAL(_T, modf, (_T __x, _T *__whole), __spirv_ocl_modf(__x, __whole))
__GOSYCL_REAL(_T, remquo, (_T __x, _T __y, int *__quotient), __spirv_ocl_remquo(__x, __y, __quotient))

__GOSYCL_C(int, abs, (int __x), return __x < 0 ? -__x : __x)
__GOSYCL_C(long, labs, (long __x), return __x < 0 ? -__x : __x)
__GOSYCL_C(long, llabs, (long __x), return __x < 0 ? -__x : __x)

__GOSYCL_C(void *, memcpy, (char *__to, const char *__from, __SIZE_TYPE__ __n),
           for (__SIZE_TYPE__ __i = 0; __i < __n; __i++) __to[__i] = __from[__i];
           return __to)
__GOSYCL_C(void *, memset, (char *__to, int __byte, __SIZE_TYPE__ __n),
           for (__SIZE_TYPE__ __i = 0; __i < __n; __i++) __to[__i] = char(__byte);
           return __to)
__GOSYCL_C(int, memcmp, (const unsigned char *__a, const unsigned char *__b, __SIZE_TYPE__ __n),
           for (__SIZE_TYPE__ __i = 0; __i < __n; __i++) if (__a[__i] != __b[__i]) return __a[__i] - __b[__i];
           return 0)

// A failed assertion is printed, and the kernel goes on: a driver's own assert would end the process. The texts are
// left out, since OpenCL prints only literal strings.
__GOSYCL_C(void, __assert_fail, (const char *, const char *, unsigned __line, const char *),
           static const __attribute__((opencl_constant)) char __format[] = "kernel assertion failed at line %u\n";
           __spirv_ocl_printf(__format, __line))

#undef __GOSYCL_C
#undef __GOSYCL_REAL
#undef __GOSYCL_1
#undef __GOSYCL_2

} // namespace __gosycl_libc
