// Unpacks integers of up to 32 bits that are bit-packed, lowest bit first, as in Parquet. It reads
// whole words, so the input needs a buffer's padding. For source files only.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "frazil/base/numbers.h"
#include "frazil/platform/cpu.h"

#if FRAZIL_X86
#include <immintrin.h>
#endif

namespace frazil {

inline constexpr size_t kUnpackedGroup = 8;

inline uint32_t unpack_one(const uint8_t* packed, size_t width, size_t index) {
  const size_t bit = index * width;
  return static_cast<uint32_t>((load<uint64_t>(packed + bit / 8) >> (bit % 8)) &
                               ((uint64_t{1} << width) - 1));
}

// An unpacker writes kUnpackedGroup values at a time: those of a group, or one value repeated.
class PlainUnpacker {
 public:
  explicit PlainUnpacker(size_t width) : width_(width) {}

  void unpack(const uint8_t* group, uint32_t* out) const {
#pragma GCC unroll 8
    for (size_t i = 0; i < kUnpackedGroup; ++i) out[i] = unpack_one(group, width_, i);
  }
  static void repeat(uint32_t value, uint32_t* out) { std::fill_n(out, kUnpackedGroup, value); }

 private:
  size_t width_;
};

#if FRAZIL_X86
// Moves the four bytes that hold each value into its lane, then shifts and masks. A shuffle stays
// within half a register, so each half is loaded from where its own first value starts.
class Avx2Unpacker {
 public:
  static constexpr size_t kMaxWidth = 25;  // With up to 7 bits before it, a value fits a lane.

  FRAZIL_AVX2 explicit Avx2Unpacker(size_t width)
      : upper_half_(width / 2), mask_(_mm256_set1_epi32(static_cast<int>(low_bits(width)))) {
    const auto second = static_cast<int>(width % 2 * 4);
    const __m256i bits =
        _mm256_add_epi32(_mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3),
                                            _mm256_set1_epi32(static_cast<int>(width))),
                         _mm256_setr_epi32(0, 0, 0, 0, second, second, second, second));
    shifts_ = _mm256_and_si256(bits, _mm256_set1_epi32(7));
    shuffle_ = _mm256_add_epi32(
        _mm256_mullo_epi32(_mm256_srli_epi32(bits, 3), _mm256_set1_epi32(0x01010101)),
        _mm256_set1_epi32(0x03020100));
  }

  FRAZIL_AVX2 void unpack(const uint8_t* group, uint32_t* out) const {
    const __m256i bytes = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(group + upper_half_),
                                              reinterpret_cast<const __m128i*>(group));
    const __m256i values = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, shuffle_), shifts_);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), _mm256_and_si256(values, mask_));
  }
  FRAZIL_AVX2 static void repeat(uint32_t value, uint32_t* out) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out),
                        _mm256_set1_epi32(static_cast<int>(value)));
  }

 private:
  size_t upper_half_;
  __m256i mask_;
  __m256i shifts_;
  __m256i shuffle_;
};
#endif

// Calls `loop(std::type_identity<Unpacker>())` with the best unpacker for values of `width` bits,
// compiled for that unpacker's instruction set.
template <typename Loop>
void with_bit_unpacker([[maybe_unused]] size_t width, const Loop& loop) {
#if FRAZIL_X86
  if (use_avx2() && width <= Avx2Unpacker::kMaxWidth) {
    detail::run_with_avx2([loop] { loop(std::type_identity<Avx2Unpacker>()); });
    return;
  }
#endif
  loop(std::type_identity<PlainUnpacker>());
}

}  // namespace frazil
