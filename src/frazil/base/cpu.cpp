#include "frazil/base/cpu.h"

#include "frazil/base/config.h"

namespace frazil {

bool use_avx2() {
#if FRAZIL_X86
  static const bool supported = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
  return supported && Config::simd();
#else
  return false;
#endif
}

}  // namespace frazil
