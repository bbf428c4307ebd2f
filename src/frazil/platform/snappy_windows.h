// The SIMD fast path of the Snappy decoder. For snappy.cpp only, which has the plain decoder.
//
// Finding an element takes the size of the one before, and that chain of loads bounds a plain
// decoder. So the sizes of one element and of two are first worked out for every input byte, with
// SIMD, and the chain then has one link for two elements. These are copied without a branch on
// their kind; whatever is long, overlaps itself or is near an end is left to the plain decoder.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "frazil/base/numbers.h"
#include "frazil/platform/cpu.h"

#if FRAZIL_X86
#include <immintrin.h>
#endif

namespace frazil::snappy {

// The low two bits of an element's tag.
enum Kind : uint8_t { Literal, ShortCopy, Copy, FarCopy };

// The bytes that one unconditional copy moves.
inline constexpr size_t kStep = 16;

#if FRAZIL_X86

inline constexpr size_t kWindow = 1024;
// Sizes are looked up this far past a window, and an element copied from this far past its tag.
inline constexpr size_t kInputMargin = 96;
// The most that the fast path writes for a window: no element gives over six times its size.
inline constexpr size_t kOutputMargin = 6 * (kWindow + kInputMargin);

struct TagInfo {
  uint16_t offset_mask;  // Of the two bytes after the tag.
  uint16_t length;
  // Added to those bytes, it gives the offset less the length. That is negative for whatever the
  // fast path cannot copy, and zero for a literal.
  int32_t slack;
};

inline constexpr auto kTags = [] {
  std::array<TagInfo, 256> tags{};
  for (int tag = 0; tag < 256; ++tag) {
    const int kind = tag & 3;
    const int length = kind == ShortCopy ? ((tag >> 2) & 7) + 4 : (tag >> 2) + 1;
    TagInfo& info = tags[tag];
    info.length = static_cast<uint16_t>(length);
    info.offset_mask = kind == ShortCopy ? 0xff : kind == Copy ? 0xffff : 0;
    info.slack = kind == Literal ? 0 : (kind == ShortCopy ? (tag >> 5) << 8 : 0) - length;
    if (kind == FarCopy || length > static_cast<int>(kind == Literal ? kStep - 1 : kStep)) {
      info.offset_mask = 0;
      info.slack = -1;
    }
  }
  return tags;
}();

// Of the element that would start at each byte. At most 16, which is only wrong for long literals.
FRAZIL_AVX2 inline __m256i element_sizes(const uint8_t* in) {
  const __m256i tags = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in));
  const __m256i kinds = _mm256_and_si256(tags, _mm256_set1_epi8(3));
  const __m256i upper = _mm256_and_si256(_mm256_srli_epi16(tags, 2), _mm256_set1_epi8(0x3f));
  const __m256i literal =
      _mm256_min_epu8(_mm256_add_epi8(upper, _mm256_set1_epi8(2)), _mm256_set1_epi8(kStep));
  return _mm256_blendv_epi8(_mm256_add_epi8(kinds, _mm256_set1_epi8(1)), literal,
                            _mm256_cmpeq_epi8(kinds, _mm256_setzero_si256()));
}

struct Sizes {
  alignas(32) std::array<uint8_t, kWindow + 32> one;
  alignas(32) std::array<uint8_t, kWindow + 32> two;

  FRAZIL_AVX2 void measure(const uint8_t* in) {
    const __m256i lanes = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    __m256i sizes = element_sizes(in);
    for (size_t i = 0; i < kWindow; i += 32) {
      const __m256i following = element_sizes(in + i + 32);
      const __m256i shifted = _mm256_permute2x128_si256(sizes, following, 0x21);
      const __m256i next = _mm256_add_epi8(lanes, sizes);
      // Bit 4 of a position says which sixteen bytes it is in.
      const __m256i second =
          _mm256_blendv_epi8(_mm256_shuffle_epi8(sizes, next), _mm256_shuffle_epi8(shifted, next),
                             _mm256_slli_epi16(next, 3));
      _mm256_store_si256(reinterpret_cast<__m256i*>(&one[i]), sizes);
      _mm256_store_si256(reinterpret_cast<__m256i*>(&two[i]), _mm256_add_epi8(sizes, second));
      sizes = following;
    }
  }
};

[[gnu::always_inline]] FRAZIL_AVX2 inline bool copy_quickly(const uint8_t* in, uint8_t*& out,
                                                            const uint8_t* out_start) {
  const size_t tag = *in;
  const TagInfo& info = kTags[tag];
  const ptrdiff_t slack = ptrdiff_t{load<uint16_t>(in + 1) & info.offset_mask} + info.slack;
  const uint8_t* from = out - slack - info.length;
  if (slack < 0 || from < out_start) [[unlikely]]
    return false;
  // Compilers would branch here, on what is as good as random.
  asm("test $3, %b2\n\tcmovz %1, %0" : "+r"(from) : "r"(in + 1), "q"(tag) : "cc");
  _mm_storeu_si128(reinterpret_cast<__m128i*>(out),
                   _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
  out += info.length;
  return true;
}

template <typename Decoder>
bool has_room_for_window(const Decoder& decoder) {
  return static_cast<size_t>(decoder.in_end - decoder.in) >= kWindow + kInputMargin &&
         static_cast<size_t>(decoder.out_end - decoder.out) >= kOutputMargin;
}

template <typename Decoder>
FRAZIL_AVX2 bool decode_windows(Decoder& decoder) {
  Sizes sizes;
  while (has_room_for_window(decoder)) {
    const uint8_t* window = decoder.in;
    const uint8_t* out_start = decoder.out_start;
    sizes.measure(window);
    for (size_t at = 0; at < kWindow && has_room_for_window(decoder); at = decoder.in - window) {
      uint8_t* out = decoder.out;
      for (; at < kWindow && copy_quickly(window + at, out, out_start); at += sizes.two[at]) {
        if (copy_quickly(window + at + sizes.one[at], out, out_start)) [[likely]]
          continue;
        at += sizes.one[at];
        break;
      }
      decoder.in = window + at;
      decoder.out = out;
      if (!decoder.decode_element()) return false;
    }
  }
  return true;
}

#endif

// Decodes until the end of the input or the output is near, or without SIMD nothing at all. False
// if the input is malformed. `decoder` has the positions, and the plain `decode_element()`.
template <typename Decoder>
bool decode_with_simd([[maybe_unused]] Decoder& decoder) {
#if FRAZIL_X86
  if (use_avx2()) return decode_windows(decoder);
#endif
  return true;
}

}  // namespace frazil::snappy
