#include "frazil/platform/text_search.h"

#include <bit>
#include <cstdint>
#include <cstring>

#include "frazil/platform/cpu.h"

#if FRAZIL_X86
#include <immintrin.h>
#endif

namespace frazil {
namespace {

#if FRAZIL_X86
constexpr size_t kBlock = 32;

FRAZIL_AVX2 __m256i equal_bytes(const char* bytes, __m256i wanted) {
  return _mm256_cmpeq_epi8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes)), wanted);
}

// Tests 32 starts at once on the literal's first, middle and last byte, which few places pass.
FRAZIL_AVX2 size_t find_in_blocks(std::string_view text, std::string_view literal, size_t from) {
  const size_t middle = literal.size() / 2;
  const size_t last = literal.size() - 1;
  const __m256i first_byte = _mm256_set1_epi8(literal[0]);
  const __m256i middle_byte = _mm256_set1_epi8(literal[middle]);
  const __m256i last_byte = _mm256_set1_epi8(literal[last]);
  const size_t final_block = text.size() - last - kBlock;
  for (size_t start = from;; start += kBlock) {
    start = start < final_block ? start : final_block;
    const char* block = text.data() + start;
    auto candidates = static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_and_si256(
        _mm256_and_si256(equal_bytes(block, first_byte), equal_bytes(block + last, last_byte)),
        equal_bytes(block + middle, middle_byte))));
    for (; candidates != 0; candidates &= candidates - 1) {
      const size_t at = std::countr_zero(candidates);
      if (std::memcmp(block + at, literal.data(), last) == 0) return start + at;
    }
    if (start == final_block) return std::string_view::npos;
  }
}
#endif

}  // namespace

size_t find_literal(std::string_view text, std::string_view literal, size_t from) {
#if FRAZIL_X86
  if (literal.size() > 1 && text.size() >= from + literal.size() + kBlock && use_avx2()) {
    return find_in_blocks(text, literal, from);
  }
#endif
  return text.find(literal, from);
}

}  // namespace frazil
