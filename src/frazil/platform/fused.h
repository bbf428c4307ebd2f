// Run-time choice of fused multiply-add, which gives a product's rounding error in one step.
#pragma once

#include <type_traits>

#include "frazil/platform/cpu.h"

namespace frazil {

#if FRAZIL_X86
namespace detail {
template <typename Loop>
[[gnu::flatten, gnu::target("avx2,bmi,bmi2,popcnt,lzcnt,fma")]] void run_with_fma(
    const Loop& loop) {
  loop(std::true_type());
}
}  // namespace detail
#endif

// As vectorized(). The loop's argument says, as a type, whether std::fma is one instruction.
template <typename Loop>
void vectorized_with_fma(const Loop& loop) {
#if FRAZIL_X86
  if (use_avx2() && __builtin_cpu_supports("fma")) return detail::run_with_fma(loop);
#endif
#ifdef __FP_FAST_FMA
  loop(std::true_type());
#else
  loop(std::false_type());
#endif
}

}  // namespace frazil
