// Run-time choice of instruction set. The build itself targets the baseline of its architecture.
#pragma once

#if defined(__x86_64__)
#define FRAZIL_X86 1
// Marks a function that may only be called when use_avx2() holds. For this folder only.
#define FRAZIL_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,lzcnt")))
#else
#define FRAZIL_X86 0
#define FRAZIL_AVX2
#endif

namespace frazil {

// For the whole process. Results are the same either way, so a running query may see it change.
void allow_simd(bool is_allowed);
bool is_simd_allowed();

// True when the processor has AVX2 and BMI2, and SIMD is allowed.
bool use_avx2();

namespace detail {
template <typename Loop>
[[gnu::flatten]] FRAZIL_AVX2 auto run_with_avx2(const Loop& loop) {
  return loop();
}
}  // namespace detail

// Compiles a plain loop for each instruction set and runs the best. Capture by value: the
// compiler cannot vectorise through references that a store might alias.
template <typename Loop>
auto vectorized(const Loop& loop) {
  if (FRAZIL_X86 && use_avx2()) return detail::run_with_avx2(loop);
  return loop();
}

}  // namespace frazil
