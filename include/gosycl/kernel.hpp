// All that most kernels need, without any SYCL or standard library header. It may be used beside them.
//
//   GOSYCL_KERNEL void saxpy(const float *x, float *y, float a) {
//     auto i = gosycl::global_id().x;
//     y[i] += a * x[i];
//   }
//
// Template parameters have reserved names, so that flags such as -DN=4 and -DT=float cannot reach them.
#pragma once

#include "atomic.hpp"
#include "group.hpp"
#include "ids.hpp"
#include "local.hpp"
#include "math.hpp"
#include "types.hpp"

// Declares a function, or a function template, to be a kernel. What it calls needs no mark.
#define GOSYCL_KERNEL [[__sycl_detail__::add_ir_attributes_function("sycl-nd-range-kernel", 3)]] GOSYCL_DETAIL_EXTERNAL

// Instantiates a kernel template, under the name written here: GOSYCL_INSTANTIATE(scale<float, 4>);
#define GOSYCL_INSTANTIATE(...) [[__sycl_detail__::__registered_kernels__({#__VA_ARGS__, __VA_ARGS__})]]

// Before GOSYCL_KERNEL: the only work-group size that the kernel may be launched with, as x and perhaps y and z.
#define GOSYCL_GROUP_SIZE(...) \
  GOSYCL_DETAIL_QUIET([[sycl::reqd_work_group_size(::gosycl::detail::extent<__VA_ARGS__>.z, ::gosycl::detail::extent<__VA_ARGS__>.y, \
                                                   ::gosycl::detail::extent<__VA_ARGS__>.x)]])

// Before GOSYCL_KERNEL: the number of work-items in the kernel's sub-groups.
#define GOSYCL_SUB_GROUP_SIZE(...) GOSYCL_DETAIL_QUIET([[sycl::reqd_sub_group_size(__VA_ARGS__)]])

// A specialisation constant: a number that is chosen when the module is built for a device.
#define GOSYCL_CONSTANT(id, by_default) __spirv_SpecConstant(::gosycl::detail::word(id), by_default)

// Given both sizes as properties, 2025.2 and 2025.3 lose that of the sub-group. Attributes work, but draw a warning
// of a conflict with the property that makes a function a kernel.
#define GOSYCL_DETAIL_QUIET(...) \
  _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wignored-attributes\"") __VA_ARGS__ _Pragma("clang diagnostic pop")

namespace gosycl::detail {
template <size_t _X, size_t _Y = 1, size_t _Z = 1> inline constexpr index3 extent = {_X, _Y, _Z};
} // namespace gosycl::detail
