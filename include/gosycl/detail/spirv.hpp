// The SPIR-V instructions that not every release of the compiler declares.
#pragma once

// They have to be in the global namespace, where a declaration would hide the compiler's own from <sycl/sycl.hpp>.
// As friends, they are found only by a call that has a word among its arguments.
struct __gosycl_spirv {
  enum word : unsigned {};

#define GOSYCL_DETAIL_OP(R, name, ...) template <class T> friend __attribute__((sycl_device, convergent)) R __spirv_##name(__VA_ARGS__);
#define GOSYCL_DETAIL_UPDATE(name) GOSYCL_DETAIL_OP(T, Atomic##name, T *, word scope, word order, T)
  GOSYCL_DETAIL_OP(T, SpecConstant, word id, T by_default)
  GOSYCL_DETAIL_OP(T, SubgroupShuffleINTEL, T, word lane)
  GOSYCL_DETAIL_OP(T, SubgroupShuffleXorINTEL, T, word mask)
  GOSYCL_DETAIL_OP(T, AtomicLoad, T *, word scope, word order)
  GOSYCL_DETAIL_OP(void, AtomicStore, T *, word scope, word order, T)
  GOSYCL_DETAIL_OP(T, AtomicCompareExchange, T *, word scope, word success, word failure, T, T expected)
  GOSYCL_DETAIL_UPDATE(Exchange)
  GOSYCL_DETAIL_UPDATE(IAdd) GOSYCL_DETAIL_UPDATE(ISub) GOSYCL_DETAIL_UPDATE(FAddEXT)
  GOSYCL_DETAIL_UPDATE(SMin) GOSYCL_DETAIL_UPDATE(UMin) GOSYCL_DETAIL_UPDATE(FMinEXT)
  GOSYCL_DETAIL_UPDATE(SMax) GOSYCL_DETAIL_UPDATE(UMax) GOSYCL_DETAIL_UPDATE(FMaxEXT)
  GOSYCL_DETAIL_UPDATE(And) GOSYCL_DETAIL_UPDATE(Or) GOSYCL_DETAIL_UPDATE(Xor)
#undef GOSYCL_DETAIL_UPDATE
#undef GOSYCL_DETAIL_OP
};

namespace gosycl::detail {
using word = __gosycl_spirv::word;
} // namespace gosycl::detail
