#include "frazil/platform/bit_gather.h"

#include "frazil/platform/cpu.h"

#if FRAZIL_X86
#include <immintrin.h>
#endif

namespace frazil {
namespace {

#if FRAZIL_X86
// Fills whole bytes of `out`, and returns the number of rows that they hold.
FRAZIL_AVX2 size_t gather_bits_avx2(const uint8_t* bytes, uint32_t first_bit,
                                    std::span<const uint32_t> indices, uint8_t* out) {
  const uint32_t* rows = indices.data();
  const size_t groups = indices.size() / 8;
  for (size_t group = 0; group < groups; ++group) {
    const __m256i bits =
        _mm256_add_epi32(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(rows + group * 8)),
                         _mm256_set1_epi32(static_cast<int>(first_bit)));
    const __m256i words =
        _mm256_i32gather_epi32(reinterpret_cast<const int*>(bytes), _mm256_srli_epi32(bits, 5), 4);
    const __m256i on_top =
        _mm256_sllv_epi32(words, _mm256_andnot_si256(bits, _mm256_set1_epi32(31)));
    out[group] = static_cast<uint8_t>(_mm256_movemask_ps(_mm256_castsi256_ps(on_top)));
  }
  return groups * 8;
}
#endif

}  // namespace

void gather_packed_bits(std::span<const uint8_t> bytes, size_t offset,
                        std::span<const uint32_t> indices, uint8_t* out) {
  size_t row = 0;
#if FRAZIL_X86
  // An offset within a byte could overflow the last rows' 32-bit positions.
  if (use_avx2() && !indices.empty() && (offset % 8 == 0 || bytes.size() < INT32_MAX / 8)) {
    row = gather_bits_avx2(bytes.data() + offset / 8, offset % 8, indices, out);
  }
#endif
  for (; row < indices.size(); ++row) {
    const size_t bit = offset + indices[row];
    out[row / 8] |= static_cast<uint8_t>(((bytes.data()[bit / 8] >> (bit % 8)) & 1) << (row % 8));
  }
}

}  // namespace frazil
