// For loops that are written once with Highway, and compiled for AVX-512, AVX2 and NEON. For this
// folder only. Include it before Highway's headers.
//
// Each such loop does what it can in whole vectors, and returns how much that was. The caller's
// plain loop does the rest, which is all where there is no SIMD.
#pragma once

#include "frazil/platform/cpu.h"

// Highway's own assertions would need its library, in debugging and sanitized builds.
#define HWY_IS_DEBUG_BUILD 0

// FRAZIL_HAS_LANES says whether the target that Highway is compiling for is one of the three.
// FRAZIL_IN_LANES calls the best version. The choice is ours, so Highway's library is not needed.
#if FRAZIL_X86
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#define FRAZIL_HAS_LANES (HWY_TARGET <= HWY_AVX2)
#define FRAZIL_IN_LANES(...) \
  (use_avx512() ? N_AVX3::__VA_ARGS__ : use_avx2() ? N_AVX2::__VA_ARGS__ : 0)
#elif defined(__aarch64__) && !defined(__ARM_FEATURE_SVE)
#define HWY_COMPILE_ONLY_STATIC
#define FRAZIL_HAS_LANES 1
#define FRAZIL_IN_LANES(...) (is_simd_allowed() ? HWY_NAMESPACE::__VA_ARGS__ : 0)
#else
#define HWY_COMPILE_ONLY_STATIC
#define FRAZIL_HAS_LANES 0
#define FRAZIL_IN_LANES(...) 0
#endif
