#include "frazil/platform/cpu.h"

#include <atomic>
#include <cstdlib>
#include <string_view>

namespace frazil {
namespace {

std::atomic<bool> simd_allowed{true};

}  // namespace

void allow_simd(bool is_allowed) { simd_allowed = is_allowed; }
bool is_simd_allowed() { return simd_allowed; }

bool use_avx2() {
#if FRAZIL_X86
  static const bool supported = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
  return supported && simd_allowed;
#else
  return false;
#endif
}

bool use_avx512() {
#if FRAZIL_X86
  static const bool supported = [] {
    const char* value = std::getenv("FRAZIL_AVX512");
    // The processors from before VBMI2 slow their clocks down for such wide instructions.
    return __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
           (value == nullptr || std::string_view(value) != "0");
  }();
  return supported && simd_allowed;
#else
  return false;
#endif
}

}  // namespace frazil
