#include "frazil/platform/cpu.h"

#include <atomic>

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

}  // namespace frazil
