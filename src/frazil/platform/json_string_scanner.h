// Skips the ordinary characters of a JSON string, 8 or 16 at a time.
#pragma once

#include <bit>
#include <cstdint>

#include "frazil/base/numbers.h"
#include "frazil/platform/cpu.h"

#if FRAZIL_X86
#include <emmintrin.h>
#endif

namespace frazil {

// It chooses the instruction set when it is constructed.
class JsonStringScanner {
 public:
  // The first quote, backslash or control character. It reads, and may return, a place up to 15
  // bytes beyond `end`.
  [[gnu::always_inline]] const char* find_special(const char* at, const char* end) const {
#if FRAZIL_X86
    if (use_simd_) [[likely]]
      return find_with_sse2(at, end);
#endif
    constexpr uint64_t kEachByte = 0x0101010101010101;
    for (; at < end; at += 8) {
      const auto word = load<uint64_t>(at);
      const uint64_t below = ((word ^ kEachByte * '"') - kEachByte) |
                             ((word ^ kEachByte * '\\') - kEachByte) | (word - kEachByte * ' ');
      if (const uint64_t found = below & ~word & kEachByte * 0x80)
        return at + std::countr_zero(found) / 8;
    }
    return at;
  }

 private:
#if FRAZIL_X86
  // Every x86-64 processor has SSE2, so this needs no target attribute and can be inlined.
  static const char* find_with_sse2(const char* at, const char* end) {
    for (; at < end; at += sizeof(__m128i)) {
      const auto bytes = load<__m128i>(at);
      const __m128i controls = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(' ' - 1)), bytes);
      const __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                         _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
      if (const unsigned found = _mm_movemask_epi8(_mm_or_si128(controls, marks)))
        return at + std::countr_zero(found);
    }
    return at;
  }

  bool use_simd_ = is_simd_allowed();
#endif
};

}  // namespace frazil
