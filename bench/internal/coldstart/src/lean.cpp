#include <gosycl/kernel.hpp>

GOSYCL_KERNEL void saxpy(const float *x, float *y, float a) {
  auto i = gosycl::global_id().x;
  y[i] += a * x[i];
}
