// Finds a byte among 64 at a time, as a CSV tokenizer does. For source files only.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frazil/base/numbers.h"
#include "frazil/platform/cpu.h"

#if FRAZIL_X86
#include <immintrin.h>
#endif

namespace frazil {

inline constexpr size_t kMatchedBytes = 64;

// A matcher's `match` gives a bit for each of kMatchedBytes bytes, set if the byte is `wanted`.
struct PlainMatcher {
  static uint64_t match(const char* bytes, char wanted) {
    constexpr uint64_t kLowBits = 0x7F7F7F7F7F7F7F7F;
    uint64_t bits = 0;
    for (size_t i = 0; i < kMatchedBytes; i += 8) {
      const uint64_t word =
          load<uint64_t>(bytes + i) ^ (uint64_t{0x0101010101010101} * static_cast<uint8_t>(wanted));
      const uint64_t zeros = ~(((word & kLowBits) + kLowBits) | word | kLowBits);
      bits |= ((zeros >> 7) * 0x0102040810204080 >> 56) << i;
    }
    return bits;
  }
};

#if FRAZIL_X86
struct Avx2Matcher {
  FRAZIL_AVX2 static uint64_t match(const char* bytes, char wanted) {
    const auto* halves = reinterpret_cast<const __m256i*>(bytes);
    const __m256i all = _mm256_set1_epi8(wanted);
    const uint32_t low = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves), all));
    const uint32_t high =
        _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_loadu_si256(halves + 1), all));
    return uint64_t{high} << 32 | low;
  }
};
#endif

// Calls `loop(matcher)` with the best matcher, compiled for that matcher's instruction set.
template <typename Loop>
auto with_byte_matcher(const Loop& loop) {
#if FRAZIL_X86
  if (use_avx2()) return detail::run_with_avx2([&] { return loop(Avx2Matcher()); });
#endif
  return loop(PlainMatcher());
}

}  // namespace frazil
