// Tests all bytes of a short ASCII text against a set of characters at once. This pays only with
// SIMD, so the plain version is the caller's own loop over the bytes. For source files only.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "frazil/base/numbers.h"
#include "frazil/platform/cpu.h"

#if FRAZIL_X86
#include <immintrin.h>
#endif

namespace frazil {

#if FRAZIL_X86
class Avx2Classifier {
 public:
  FRAZIL_AVX2 explicit Avx2Classifier(std::string_view text) {
    std::memcpy(bytes_, text.data(), text.size());
    for (int half = 0; half < 2; ++half) {
      high_bits_[half] = _mm256_shuffle_epi8(
          _mm256_set1_epi64x(static_cast<int64_t>(0x8040201008040201)),
          _mm256_and_si256(_mm256_srli_epi16(bytes_[half], 4), _mm256_set1_epi8(7)));
    }
  }

  FRAZIL_AVX2 bool is_ascii() const {
    return _mm256_movemask_epi8(_mm256_or_si256(bytes_[0], bytes_[1])) == 0;
  }

  // A bit for each byte that is in the set; those past the text are arbitrary. The character
  // `16 * high + low` is in the set if `nibbles[low]` has bit number `high`.
  FRAZIL_AVX2 uint64_t members(const std::array<uint8_t, 16>& nibbles) const {
    const __m256i table = _mm256_broadcastsi128_si256(load<__m128i>(nibbles.data()));
    uint64_t outside = 0;
    for (int half = 0; half < 2; ++half) {
      const __m256i hits =
          _mm256_and_si256(_mm256_shuffle_epi8(table, bytes_[half]), high_bits_[half]);
      outside |= uint64_t{static_cast<uint32_t>(
                     _mm256_movemask_epi8(_mm256_cmpeq_epi8(hits, _mm256_setzero_si256())))}
                 << (32 * half);
    }
    return ~outside;
  }

 private:
  __m256i bytes_[2] = {};
  __m256i high_bits_[2];
};
#endif

// Returns `visit(classifier)` for a text of up to 64 bytes, or `fallback` if the text is not ASCII
// or there is no SIMD.
template <typename Result, typename Visit>
Result with_ascii_classifier([[maybe_unused]] std::string_view text, Result fallback,
                             [[maybe_unused]] const Visit& visit) {
#if FRAZIL_X86
  if (use_avx2()) {
    return detail::run_with_avx2([&] {
      const Avx2Classifier classifier(text);
      return classifier.is_ascii() ? visit(classifier) : fallback;
    });
  }
#endif
  return fallback;
}

}  // namespace frazil
