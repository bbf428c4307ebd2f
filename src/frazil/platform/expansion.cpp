#include "frazil/platform/expansion.h"

#include <array>
#include <bit>

#include "frazil/platform/cpu.h"

#if FRAZIL_X86
#include <immintrin.h>
#endif

namespace frazil {
namespace {

#if FRAZIL_X86
// For each byte of a bitmap, and each of its bits: how many before it are set, or -1 if it is
// clear.
constexpr auto kSourceLanes = [] {
  std::array<std::array<int8_t, 8>, 256> lanes{};
  for (unsigned byte = 0; byte < lanes.size(); ++byte) {
    int8_t seen = 0;
    for (unsigned bit = 0; bit < 8; ++bit)
      lanes[byte][bit] = ((byte >> bit) & 1) != 0 ? seen++ : int8_t{-1};
  }
  return lanes;
}();

FRAZIL_AVX2 void expand_values_avx2(const uint32_t* packed, std::span<const uint64_t> words,
                                    uint32_t* out) {
  for (const std::byte bits : std::as_bytes(words)) {
    const auto byte = std::to_integer<unsigned>(bits);
    const __m256i lanes = _mm256_cvtepi8_epi32(
        _mm_loadl_epi64(reinterpret_cast<const __m128i*>(kSourceLanes[byte].data())));
    const __m256i values = _mm256_permutevar8x32_epi32(
        _mm256_loadu_si256(reinterpret_cast<const __m256i*>(packed)), lanes);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out),
                        _mm256_andnot_si256(_mm256_srai_epi32(lanes, 31), values));
    packed += std::popcount(byte);
    out += 8;
  }
}
#endif

}  // namespace

void expand_values(const uint32_t* packed, std::span<const uint64_t> words, uint32_t* out) {
#if FRAZIL_X86
  if (use_avx2()) return expand_values_avx2(packed, words, out);
#endif
  for (uint64_t word : words) {
    for (int bit = 0; bit < 64; ++bit, word >>= 1) {
      *out++ = (word & 1) != 0 ? *packed : 0;
      packed += word & 1;
    }
  }
}

}  // namespace frazil
