// Run-time choice of instruction set. The build itself targets the baseline of its architecture.
#pragma once

#include <type_traits>

#if defined(__x86_64__)
#define FRAZIL_X86 1
// Marks a function that may only be called when use_avx2() holds. For this folder only.
#define FRAZIL_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,lzcnt")))
// Likewise for use_avx512().
#define FRAZIL_AVX512 \
  __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,bmi,bmi2,popcnt,lzcnt")))
#else
#define FRAZIL_X86 0
#define FRAZIL_AVX2
#define FRAZIL_AVX512
#endif

namespace frazil {

// For the whole process. Results are the same either way, so a running query may see it change.
void allow_simd(bool is_allowed);
bool is_simd_allowed();

// True when the processor has AVX2 and BMI2, and SIMD is allowed.
bool use_avx2();
// Likewise for AVX-512, unless FRAZIL_AVX512 is 0.
bool use_avx512();

// For a loop that reads memory in order. The processor's own guesses start too late to keep one
// core supplied: this reads a fifth more in the same time.
inline void read_ahead(const void* address) {
  constexpr int kDistance = 2048;
  __builtin_prefetch(static_cast<const char*>(address) + kDistance);
}

namespace detail {
// A store through a pointer might change the original's captures, which would stop vectorising.
template <typename Loop>
auto on_own_copy(const Loop& loop) {
  if constexpr (std::is_trivially_copyable_v<Loop>) {
    const Loop own = loop;
    return own();
  } else {
    return loop();
  }
}
template <typename Loop>
[[gnu::flatten]] FRAZIL_AVX2 auto run_with_avx2(const Loop& loop) {
  return on_own_copy(loop);
}
template <typename Loop>
[[gnu::flatten]] FRAZIL_AVX512 auto run_with_avx512(const Loop& loop) {
  return on_own_copy(loop);
}
}  // namespace detail

// Compiles a plain loop for each instruction set and runs the best. Capture by value: the
// compiler cannot vectorise through references that a store might alias.
template <typename Loop>
auto vectorized(const Loop& loop) {
  if (FRAZIL_X86 && use_avx512()) return detail::run_with_avx512(loop);
  if (FRAZIL_X86 && use_avx2()) return detail::run_with_avx2(loop);
  return detail::on_own_copy(loop);
}

}  // namespace frazil
