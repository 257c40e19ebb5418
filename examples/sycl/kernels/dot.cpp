#include <gosycl/kernel.hpp>

// Each work-group adds up its products, and one of its work-items adds that sum to the total.
template <class T> GOSYCL_KERNEL void dot(const T *x, const T *y, int n, T *total) {
  auto i = gosycl::global_id().x;
  T sum = gosycl::reduce(gosycl::work_group, i < n ? x[i] * y[i] : T(0));
  if (gosycl::local_id().x == 0) gosycl::atomic_add(total, sum);
}
