// The SPIR-V instructions that not every release of the compiler declares.
#pragma once

// They have to be in the global namespace, where a declaration would hide the compiler's own from <sycl/sycl.hpp>.
// As friends, they are found only by a call that has a word among its arguments.
struct __gosycl_spirv {
  enum word : unsigned {};

#define GOSYCL_DETAIL_OP(_R, name, ...) template <class _T> friend __attribute__((sycl_device, convergent)) _R __spirv_##name(__VA_ARGS__);
#define GOSYCL_DETAIL_UPDATE(name) GOSYCL_DETAIL_OP(_T, Atomic##name, _T *, word scope, word order, _T)
  GOSYCL_DETAIL_OP(_T, SpecConstant, word id, _T by_default)
  GOSYCL_DETAIL_OP(_T, SubgroupShuffleINTEL, _T, word lane)
  GOSYCL_DETAIL_OP(_T, SubgroupShuffleXorINTEL, _T, word mask)
  GOSYCL_DETAIL_OP(_T, AtomicLoad, _T *, word scope, word order)
  GOSYCL_DETAIL_OP(void, AtomicStore, _T *, word scope, word order, _T)
  GOSYCL_DETAIL_OP(_T, AtomicCompareExchange, _T *, word scope, word success, word failure, _T, _T expected)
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
