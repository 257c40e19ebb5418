// Atomic operations across the device, on numbers of 32 or 64 bits in global or local memory. They are relaxed
// unless told otherwise, as in atomic_add<memory_order::acq_rel>(p, 1), and return the value from before.
#pragma once

#include "detail/spirv.hpp"
#include "types.hpp"

namespace gosycl {

// The numbers are SPIR-V's semantics. 0x300 stands for local and global memory.
enum class memory_order { relaxed = 0, acquire = 0x302, release = 0x304, acq_rel = 0x308, seq_cst = 0x310 };

namespace detail {

inline constexpr word device_scope = word(1);

template <size_t _Size> struct bits;
template <> struct bits<4> { using type = uint32_t; };
template <> struct bits<8> { using type = uint64_t; };
template <class _T> using bits_t = typename bits<sizeof(_T)>::type;

template <class _T> bits_t<_T> *bits_at(const _T *p) { return reinterpret_cast<bits_t<_T> *>(const_cast<_T *>(p)); }

} // namespace detail

#define GOSYCL_DETAIL_ATOMIC template <memory_order _Order = memory_order::relaxed, class _T>
#define GOSYCL_DETAIL_ORDER detail::device_scope, detail::word(_Order)

template <memory_order _Order = memory_order::seq_cst> void atomic_fence() { __spirv_MemoryBarrier(int(detail::device_scope), int(_Order)); }

GOSYCL_DETAIL_ATOMIC _T atomic_load(const _T *p) { return gosycl::bit_cast<_T>(__spirv_AtomicLoad(detail::bits_at(p), GOSYCL_DETAIL_ORDER)); }

GOSYCL_DETAIL_ATOMIC void atomic_store(_T *p, detail::same<_T> x) {
  __spirv_AtomicStore(detail::bits_at(p), GOSYCL_DETAIL_ORDER, gosycl::bit_cast<detail::bits_t<_T>>(x));
}

GOSYCL_DETAIL_ATOMIC _T atomic_exchange(_T *p, detail::same<_T> x) {
  return gosycl::bit_cast<_T>(__spirv_AtomicExchange(detail::bits_at(p), GOSYCL_DETAIL_ORDER, gosycl::bit_cast<detail::bits_t<_T>>(x)));
}

// Stores x if *p has the bits of expected.
GOSYCL_DETAIL_ATOMIC _T atomic_compare_exchange(_T *p, detail::same<_T> expected, detail::same<_T> x) {
  using bits = detail::bits_t<_T>;
  // A comparison that fails writes nothing, so it cannot release.
  constexpr auto failure = _Order == memory_order::release ? memory_order::relaxed : _Order == memory_order::acq_rel ? memory_order::acquire : _Order;
  return gosycl::bit_cast<_T>(__spirv_AtomicCompareExchange(detail::bits_at(p), GOSYCL_DETAIL_ORDER, detail::word(failure),
                                                           gosycl::bit_cast<bits>(x), gosycl::bit_cast<bits>(expected)));
}

// Replaces *p by f(*p). It may call f several times.
template <memory_order _Order = memory_order::relaxed, class _T, class _F> _T atomic_update(_T *p, _F f) {
  for (_T old = atomic_load(p);;) {
    _T seen = atomic_compare_exchange<_Order>(p, old, f(old));
    if (gosycl::bit_cast<detail::bits_t<_T>>(seen) == gosycl::bit_cast<detail::bits_t<_T>>(old)) return old;
    old = seen;
  }
}

GOSYCL_DETAIL_ATOMIC _T atomic_add(_T *p, detail::same<_T> x) {
  if constexpr (detail::is_float<_T>) return __spirv_AtomicFAddEXT(p, GOSYCL_DETAIL_ORDER, x);
  else return __spirv_AtomicIAdd(p, GOSYCL_DETAIL_ORDER, x);
}

GOSYCL_DETAIL_ATOMIC _T atomic_sub(_T *p, detail::same<_T> x) {
  if constexpr (detail::is_float<_T>) return atomic_add<_Order>(p, -x);
  else return __spirv_AtomicISub(p, GOSYCL_DETAIL_ORDER, x);
}

#define GOSYCL_DETAIL_EXTREME(name, _Op) \
  GOSYCL_DETAIL_ATOMIC _T name(_T *p, detail::same<_T> x) { \
    if constexpr (detail::is_float<_T>) return __spirv_AtomicF##_Op##EXT(p, GOSYCL_DETAIL_ORDER, x); \
    else if constexpr (detail::is_signed<_T>) return __spirv_AtomicS##_Op(p, GOSYCL_DETAIL_ORDER, x); \
    else return __spirv_AtomicU##_Op(p, GOSYCL_DETAIL_ORDER, x); \
  }
GOSYCL_DETAIL_EXTREME(atomic_min, Min)
GOSYCL_DETAIL_EXTREME(atomic_max, Max)
#undef GOSYCL_DETAIL_EXTREME

GOSYCL_DETAIL_ATOMIC _T atomic_and(_T *p, detail::same<_T> x) { return __spirv_AtomicAnd(p, GOSYCL_DETAIL_ORDER, x); }
GOSYCL_DETAIL_ATOMIC _T atomic_or(_T *p, detail::same<_T> x) { return __spirv_AtomicOr(p, GOSYCL_DETAIL_ORDER, x); }
GOSYCL_DETAIL_ATOMIC _T atomic_xor(_T *p, detail::same<_T> x) { return __spirv_AtomicXor(p, GOSYCL_DETAIL_ORDER, x); }

#undef GOSYCL_DETAIL_ATOMIC
#undef GOSYCL_DETAIL_ORDER

} // namespace gosycl
