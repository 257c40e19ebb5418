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

template <size_t Size> struct bits;
template <> struct bits<4> { using type = uint32_t; };
template <> struct bits<8> { using type = uint64_t; };
template <class T> using bits_t = typename bits<sizeof(T)>::type;

template <class T> bits_t<T> *bits_at(const T *p) { return reinterpret_cast<bits_t<T> *>(const_cast<T *>(p)); }

} // namespace detail

#define GOSYCL_DETAIL_ATOMIC template <memory_order Order = memory_order::relaxed, class T>
#define GOSYCL_DETAIL_ORDER detail::device_scope, detail::word(Order)

template <memory_order Order = memory_order::seq_cst> void atomic_fence() { __spirv_MemoryBarrier(int(detail::device_scope), int(Order)); }

GOSYCL_DETAIL_ATOMIC T atomic_load(const T *p) { return gosycl::bit_cast<T>(__spirv_AtomicLoad(detail::bits_at(p), GOSYCL_DETAIL_ORDER)); }

GOSYCL_DETAIL_ATOMIC void atomic_store(T *p, detail::same<T> x) {
  __spirv_AtomicStore(detail::bits_at(p), GOSYCL_DETAIL_ORDER, gosycl::bit_cast<detail::bits_t<T>>(x));
}

GOSYCL_DETAIL_ATOMIC T atomic_exchange(T *p, detail::same<T> x) {
  return gosycl::bit_cast<T>(__spirv_AtomicExchange(detail::bits_at(p), GOSYCL_DETAIL_ORDER, gosycl::bit_cast<detail::bits_t<T>>(x)));
}

// Stores x if *p has the bits of expected.
GOSYCL_DETAIL_ATOMIC T atomic_compare_exchange(T *p, detail::same<T> expected, detail::same<T> x) {
  using bits = detail::bits_t<T>;
  // A comparison that fails writes nothing, so it cannot release.
  constexpr auto failure = Order == memory_order::release ? memory_order::relaxed : Order == memory_order::acq_rel ? memory_order::acquire : Order;
  return gosycl::bit_cast<T>(__spirv_AtomicCompareExchange(detail::bits_at(p), GOSYCL_DETAIL_ORDER, detail::word(failure),
                                                           gosycl::bit_cast<bits>(x), gosycl::bit_cast<bits>(expected)));
}

// Replaces *p by f(*p). It may call f several times.
template <memory_order Order = memory_order::relaxed, class T, class F> T atomic_update(T *p, F f) {
  for (T old = atomic_load(p);;) {
    T seen = atomic_compare_exchange<Order>(p, old, f(old));
    if (gosycl::bit_cast<detail::bits_t<T>>(seen) == gosycl::bit_cast<detail::bits_t<T>>(old)) return old;
    old = seen;
  }
}

GOSYCL_DETAIL_ATOMIC T atomic_add(T *p, detail::same<T> x) {
  if constexpr (detail::is_float<T>) return __spirv_AtomicFAddEXT(p, GOSYCL_DETAIL_ORDER, x);
  else return __spirv_AtomicIAdd(p, GOSYCL_DETAIL_ORDER, x);
}

GOSYCL_DETAIL_ATOMIC T atomic_sub(T *p, detail::same<T> x) {
  if constexpr (detail::is_float<T>) return atomic_add<Order>(p, -x);
  else return __spirv_AtomicISub(p, GOSYCL_DETAIL_ORDER, x);
}

#define GOSYCL_DETAIL_EXTREME(name, Op) \
  GOSYCL_DETAIL_ATOMIC T name(T *p, detail::same<T> x) { \
    if constexpr (detail::is_float<T>) return __spirv_AtomicF##Op##EXT(p, GOSYCL_DETAIL_ORDER, x); \
    else if constexpr (detail::is_signed<T>) return __spirv_AtomicS##Op(p, GOSYCL_DETAIL_ORDER, x); \
    else return __spirv_AtomicU##Op(p, GOSYCL_DETAIL_ORDER, x); \
  }
GOSYCL_DETAIL_EXTREME(atomic_min, Min)
GOSYCL_DETAIL_EXTREME(atomic_max, Max)
#undef GOSYCL_DETAIL_EXTREME

GOSYCL_DETAIL_ATOMIC T atomic_and(T *p, detail::same<T> x) { return __spirv_AtomicAnd(p, GOSYCL_DETAIL_ORDER, x); }
GOSYCL_DETAIL_ATOMIC T atomic_or(T *p, detail::same<T> x) { return __spirv_AtomicOr(p, GOSYCL_DETAIL_ORDER, x); }
GOSYCL_DETAIL_ATOMIC T atomic_xor(T *p, detail::same<T> x) { return __spirv_AtomicXor(p, GOSYCL_DETAIL_ORDER, x); }

#undef GOSYCL_DETAIL_ATOMIC
#undef GOSYCL_DETAIL_ORDER

} // namespace gosycl
