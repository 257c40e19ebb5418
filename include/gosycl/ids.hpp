// Where a work-item is. Of x, y and z, x varies fastest: it is the last dimension of a SYCL range.
#pragma once

#include "types.hpp"

extern "C" {
extern const gosycl::ulong3 __spirv_BuiltInGlobalInvocationId, __spirv_BuiltInGlobalSize,
    __spirv_BuiltInLocalInvocationId, __spirv_BuiltInWorkgroupSize, __spirv_BuiltInWorkgroupId, __spirv_BuiltInNumWorkgroups;
extern const gosycl::uint32_t __spirv_BuiltInSubgroupLocalInvocationId, __spirv_BuiltInSubgroupSize,
    __spirv_BuiltInSubgroupId, __spirv_BuiltInNumSubgroups;
}

namespace gosycl {

struct index3 {
  size_t x, y, z;
};

#define GOSYCL_DETAIL_INDEX(name, v) inline index3 name() { return {v.x, v.y, v.z}; }
GOSYCL_DETAIL_INDEX(global_id, __spirv_BuiltInGlobalInvocationId)
GOSYCL_DETAIL_INDEX(global_size, __spirv_BuiltInGlobalSize)
GOSYCL_DETAIL_INDEX(local_id, __spirv_BuiltInLocalInvocationId)
GOSYCL_DETAIL_INDEX(local_size, __spirv_BuiltInWorkgroupSize)
GOSYCL_DETAIL_INDEX(group_id, __spirv_BuiltInWorkgroupId)
GOSYCL_DETAIL_INDEX(group_count, __spirv_BuiltInNumWorkgroups)
#undef GOSYCL_DETAIL_INDEX

namespace detail {
inline size_t linear(index3 id, index3 size) { return (id.z * size.y + id.y) * size.x + id.x; }
} // namespace detail

inline size_t global_linear_id() { return detail::linear(global_id(), global_size()); }
inline size_t local_linear_id() { return detail::linear(local_id(), local_size()); }
inline size_t group_linear_id() { return detail::linear(group_id(), group_count()); }

// The work-item's place in its sub-group, and that sub-group's place in the work-group.
inline uint32_t lane_id() { return __spirv_BuiltInSubgroupLocalInvocationId; }
inline uint32_t sub_group_size() { return __spirv_BuiltInSubgroupSize; }
inline uint32_t sub_group_id() { return __spirv_BuiltInSubgroupId; }
inline uint32_t sub_group_count() { return __spirv_BuiltInNumSubgroups; }

} // namespace gosycl
