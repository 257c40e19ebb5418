// What the work-items of a work-group or a sub-group do together. Every one of them must reach the call.
#pragma once

#include "detail/spirv.hpp"
#include "ids.hpp"
#include "types.hpp"

namespace gosycl {

// The number is SPIR-V's scope.
template <int _Scope> struct group_kind {};
inline constexpr group_kind<2> work_group;
inline constexpr group_kind<3> sub_group;

// The operations of reduce and the scans.
inline constexpr struct plus_t {} plus;
inline constexpr struct minimum_t {} minimum;
inline constexpr struct maximum_t {} maximum;

// Waits for the group, and makes its writes to local and global memory visible within it.
template <int _Scope = 2> void barrier(group_kind<_Scope> = {}) {
  constexpr int sequential = 0x10, local = 0x100, global = 0x200;
  __spirv_ControlBarrier(_Scope, _Scope, sequential | local | global);
}

namespace detail {

enum { reduction, inclusive, exclusive };

template <int _Scope, int _Kind, class _T> _T combine(_T x, plus_t) {
  if constexpr (is_float<_T>) return __spirv_GroupFAdd(_Scope, _Kind, x);
  else return __spirv_GroupIAdd(_Scope, _Kind, x);
}

#define GOSYCL_DETAIL_EXTREME(tag, _Op) \
  template <int _Scope, int _Kind, class _T> _T combine(_T x, tag) { \
    if constexpr (is_float<_T>) return __spirv_GroupF##_Op(_Scope, _Kind, x); \
    else if constexpr (is_signed<_T>) return __spirv_GroupS##_Op(_Scope, _Kind, x); \
    else return __spirv_GroupU##_Op(_Scope, _Kind, x); \
  }
GOSYCL_DETAIL_EXTREME(minimum_t, Min)
GOSYCL_DETAIL_EXTREME(maximum_t, Max)
#undef GOSYCL_DETAIL_EXTREME

} // namespace detail

// T is an integer of 32 or 64 bits or a floating-point number. An exclusive scan gives the first work-item the
// operation's identity.
template <int _Scope, class _T, class _Op = plus_t> _T reduce(group_kind<_Scope>, _T x, _Op op = {}) {
  return detail::combine<_Scope, detail::reduction>(x, op);
}
template <int _Scope, class _T, class _Op = plus_t> _T inclusive_scan(group_kind<_Scope>, _T x, _Op op = {}) {
  return detail::combine<_Scope, detail::inclusive>(x, op);
}
template <int _Scope, class _T, class _Op = plus_t> _T exclusive_scan(group_kind<_Scope>, _T x, _Op op = {}) {
  return detail::combine<_Scope, detail::exclusive>(x, op);
}

template <int _Scope> bool any_of(group_kind<_Scope>, bool x) { return __spirv_GroupAny(_Scope, x); }
template <int _Scope> bool all_of(group_kind<_Scope>, bool x) { return __spirv_GroupAll(_Scope, x); }

// The x of the work-item with the given local_linear_id or lane_id, which is the same for the whole group.
template <class _T> _T broadcast(group_kind<2>, _T x, size_t from = 0) {
  index3 size = local_size();
  return __spirv_GroupBroadcast(2, x, ulong3{from % size.x, from / size.x % size.y, from / size.x / size.y});
}
template <class _T> _T broadcast(group_kind<3>, _T x, uint32_t from = 0) { return __spirv_GroupBroadcast(3, x, from); }

// The x of another lane of the sub-group, which each work-item chooses for itself.
template <class _T> _T shuffle(_T x, uint32_t lane) { return __spirv_SubgroupShuffleINTEL(x, detail::word(lane)); }
template <class _T> _T shuffle_xor(_T x, uint32_t mask) { return __spirv_SubgroupShuffleXorINTEL(x, detail::word(mask)); }

} // namespace gosycl
