// Memory that the work-items of a work-group share. It starts with no particular contents.
#pragma once

#include "types.hpp"

extern "C" GOSYCL_DETAIL_EXTERNAL __attribute__((opencl_local)) gosycl::uint8_t *
__sycl_allocateLocalMemory(gosycl::size_t size, gosycl::size_t alignment);

namespace gosycl {

// Local memory of a size that the source fixes: auto &tile = local_memory<float[16][16]>();
// Each call in the source has memory of its own.
template <class _T>
[[__sycl_detail__::add_ir_attributes_function("sycl-forceinline", true)]] __attribute__((always_inline)) _T &local_memory() {
  static_assert(__is_trivially_constructible(_T) && __is_trivially_destructible(_T), "local memory runs no constructor or destructor");
  return *reinterpret_cast<_T *>(static_cast<uint8_t *>(__sycl_allocateLocalMemory(sizeof(_T), alignof(_T))));
}

// A kernel parameter for local memory of a size that the launch gives. It is used like a T*.
template <class _T> class __attribute__((sycl_special_class)) [[__sycl_detail__::sycl_type(work_group_memory)]] local_ptr {
public:
  local_ptr() = default; // the compiler needs it declared
  operator _T *() const { return data; }
  _T *operator->() const { return data; }

private:
  // The compiler makes the kernel's parameter of this function's.
  void __init(__attribute__((opencl_local)) _T *memory) { data = memory; }

  __attribute__((opencl_local)) _T *data;
};

} // namespace gosycl
