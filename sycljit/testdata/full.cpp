#include <cassert>
#include <cmath>
#include <cstring>
#include <gosycl/kernel.hpp>
#include <sycl/sycl.hpp>

namespace ex = sycl::ext::oneapi::experimental;
using sycl::ext::oneapi::this_work_item::get_nd_item;

#define KERNEL SYCL_EXTERNAL SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((ex::nd_range_kernel<1>))

struct line {
  char tag;
  double slope;
  float offset;
};

extern "C" KERNEL void evaluate(int unused, const float *x, float *also_unused, float *y, line l) {
  size_t i = get_nd_item<1>().get_global_id(0);
  y[i] = l.slope * x[i] + l.offset + l.tag;
}

extern "C" KERNEL void groups(int *data, ex::work_group_memory<int[]> given) {
  auto item = get_nd_item<1>();
  auto group = item.get_group();
  size_t i = item.get_global_id(0), l = item.get_local_id(0);
  int(&fixed)[4] = *sycl::ext::oneapi::group_local_memory_for_overwrite<int[4]>(group);
  fixed[l] = sycl::inclusive_scan_over_group(group, data[i], sycl::plus<>());
  given[l] = sycl::reduce_over_group(group, data[i], sycl::maximum<>());
  sycl::group_barrier(group);
  data[i] = 100 * fixed[3 - l] + given[3 - l];
  // Both headers' atomics, side by side.
  sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(data[8]) += 1;
  gosycl::atomic_add(data + 8, 10);
}

#define EXPRESSIONS(ns) \
  ns::sin(x), ns::cos(x), ns::tan(x), ns::asin(x), ns::acos(x), ns::atan(x), ns::atan2(x, y), ns::sinh(x), ns::cosh(x), \
  ns::tanh(x), ns::asinh(x), ns::acosh(y), ns::atanh(x), ns::exp(x), ns::exp2(x), ns::expm1(x), ns::log(x), ns::log2(x), \
  ns::log10(x), ns::log1p(x), ns::sqrt(x), ns::cbrt(x), ns::pow(x, y), ns::hypot(x, y), ns::erf(x), ns::erfc(x), \
  ns::tgamma(x), ns::lgamma(x), ns::floor(y), ns::ceil(y), ns::trunc(-y), ns::round(y), ns::rint(y), ns::fabs(-x), \
  ns::fmin(x, y), ns::fmax(x, y), ns::fmod(y, x), ns::remainder(y, x), ns::copysign(x, -y), ns::fma(x, y, y)

namespace maths {
template <class T> KERNEL void all(T *out, T x, T y) {
  int exponent, quotient;
  T whole;
  T results[] = {EXPRESSIONS(std), EXPRESSIONS(sycl), EXPRESSIONS(gosycl),
                 std::frexp(y, &exponent), T(exponent), std::modf(y, &whole), whole, std::remquo(y, x, &quotient), T(quotient),
                 std::ldexp(x, 3), std::scalbn(x, 3), T(std::ilogb(y)), std::logb(y), std::fdim(y, x), T(std::abs(int(-y))),
                 T(std::lrint(y)), T(std::llrint(y)), T(std::llround(y)), std::nearbyint(y), std::scalbln(x, long(y))};
  std::memcpy(out, results, sizeof results);
}
} // namespace maths

extern "C" KERNEL void bytes(unsigned char *data, int n) {
  std::memset(data + n, 7, n);
  std::memcpy(data + 2 * n, data, n);
  data[3 * n] = std::memcmp(data, data + 2 * n, n) == 0 && std::memcmp(data, data + n, n) < 0;
  assert(n > 0);
}
