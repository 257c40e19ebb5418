// Memory that the work-items of a work-group share. It starts with no particular contents.
#pragma once

#include "types.hpp"

extern "C" GOSYCL_DETAIL_EXTERNAL __attribute__((opencl_local)) gosycl::uint8_t *
__sycl_allocateLocalMemory(gosycl::size_t size, gosycl::size_t alignment);

namespace gosycl {

// Local memory of a size that the source fixes: auto &tile = local_memory<float[16][16]>();
// Each call in the source has memory of its own.
template <class T>
[[__sycl_detail__::add_ir_attributes_function("sycl-forceinline", true)]] __attribute__((always_inline)) T &local_memory() {
  static_assert(__is_trivially_constructible(T) && __is_trivially_destructible(T), "local memory runs no constructor or destructor");
  return *reinterpret_cast<T *>(static_cast<uint8_t *>(__sycl_allocateLocalMemory(sizeof(T), alignof(T))));
}

// A kernel parameter for local memory of a size that the launch gives. It is used like a T*.
template <class T> class __attribute__((sycl_special_class)) [[__sycl_detail__::sycl_type(work_group_memory)]] local_ptr {
public:
  local_ptr() = default; // the compiler needs it declared
  operator T *() const { return data; }
  T *operator->() const { return data; }

private:
  // The compiler makes the kernel's parameter of this function's.
  void __init(__attribute__((opencl_local)) T *memory) { data = memory; }

  __attribute__((opencl_local)) T *data;
};

} // namespace gosycl
