#include <complex>
#include <gosycl/kernel.hpp>
#include <sycl/ext/intel/math.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>

GOSYCL_KERNEL void libraries(float *out, float re, float im) {
  std::complex<float> z(re, im);
  z = std::exp(z) / z;
  out[0] = z.real();
  out[1] = z.imag();
  out[2] = sycl::ext::intel::math::erfinv(re);
  out[3] = sycl::ext::oneapi::bfloat16(im + 0.01f);
}
