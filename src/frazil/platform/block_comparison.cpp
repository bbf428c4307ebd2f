#include "frazil/platform/block_comparison.h"

#include <cstring>

#if FRAZIL_X86
#include <immintrin.h>
#endif

namespace frazil {

#if FRAZIL_X86
namespace {

template <BlockTest kTest, typename T>
FRAZIL_AVX2 void compare_blocks_avx2(BlockSequence<T> left, BlockSequence<T> right, size_t blocks,
                                     uint64_t flip, uint64_t* words) {
  using Lanes [[gnu::vector_size(32)]] = T;
  constexpr size_t kLanes = 32 / sizeof(T);
  const size_t left_stride = left.repeats ? 0 : 64;
  const size_t right_stride = right.repeats ? 0 : 64;
  for (size_t w = 0; w < blocks; ++w) {
    const T* left_block = left.values + w * left_stride;
    const T* right_block = right.values + w * right_stride;
    uint64_t word = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < 64; i += kLanes) {
      Lanes a;
      Lanes b;
      std::memcpy(&a, left_block + i, sizeof(a));
      std::memcpy(&b, right_block + i, sizeof(b));
      // NOLINTBEGIN(misc-redundant-expression): only NaN differs from itself
      const auto mask = reinterpret_cast<__m256i>(
          kTest == BlockTest::Equal ? (a == b) | ((a != a) & (b != b)) : ~(a >= b) & (a == a));
      // NOLINTEND(misc-redundant-expression)
      uint32_t bits = 0;
      if constexpr (sizeof(T) == 8) {
        bits = _mm256_movemask_pd(_mm256_castsi256_pd(mask));
      } else if constexpr (sizeof(T) == 4) {
        bits = _mm256_movemask_ps(_mm256_castsi256_ps(mask));
      } else {
        bits = _mm256_movemask_epi8(mask);
        if constexpr (sizeof(T) == 2) bits = _pext_u32(bits, 0x55555555);
      }
      word |= uint64_t{bits} << i;
    }
    words[w] = word ^ flip;
  }
}

}  // namespace

FRAZIL_AVX2 EqualHalves detail::equal_halves_avx2(const void* left, const void* right) {
  constexpr uint64_t kEvenBits = 0x5555555555555555;
  EqualHalves halves;
  for (size_t first = 0; first < 64; first += 32) {
    uint64_t pairs = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < 32; i += 2) {
      const __m256i mask = _mm256_cmpeq_epi64(
          _mm256_loadu_si256(static_cast<const __m256i*>(left) + (first + i) / 2),
          _mm256_loadu_si256(static_cast<const __m256i*>(right) + (first + i) / 2));
      pairs |= static_cast<uint64_t>(_mm256_movemask_pd(_mm256_castsi256_pd(mask))) << (2 * i);
    }
    halves.heads |= _pext_u64(pairs, kEvenBits) << first;
    halves.tails |= _pext_u64(pairs, ~kEvenBits) << first;
  }
  return halves;
}
#endif

template <BlockTest kTest, typename T>
size_t compare_blocks_with_simd([[maybe_unused]] BlockSequence<T> left,
                                [[maybe_unused]] BlockSequence<T> right,
                                [[maybe_unused]] size_t blocks, [[maybe_unused]] uint64_t flip,
                                [[maybe_unused]] uint64_t* words) {
#if FRAZIL_X86
  if (use_avx2()) {
    compare_blocks_avx2<kTest>(left, right, blocks, flip, words);
    return blocks;
  }
#endif
  return 0;
}

#define FRAZIL_COMPARES(Test, T)                                                                   \
  template size_t compare_blocks_with_simd<BlockTest::Test, T>(BlockSequence<T>, BlockSequence<T>, \
                                                               size_t, uint64_t, uint64_t*)
FRAZIL_COMPARES(Equal, uint8_t);
FRAZIL_COMPARES(Equal, uint16_t);
FRAZIL_COMPARES(Equal, uint32_t);
FRAZIL_COMPARES(Equal, uint64_t);
FRAZIL_COMPARES(Equal, float);
FRAZIL_COMPARES(Equal, double);
FRAZIL_COMPARES(Less, uint8_t);
FRAZIL_COMPARES(Less, uint16_t);
FRAZIL_COMPARES(Less, uint32_t);
FRAZIL_COMPARES(Less, uint64_t);
FRAZIL_COMPARES(Less, int8_t);
FRAZIL_COMPARES(Less, int16_t);
FRAZIL_COMPARES(Less, int32_t);
FRAZIL_COMPARES(Less, int64_t);
FRAZIL_COMPARES(Less, float);
FRAZIL_COMPARES(Less, double);
#undef FRAZIL_COMPARES

}  // namespace frazil
