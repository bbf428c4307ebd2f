// The format is a length, then elements: literals, and copies of earlier output. Each opens with a
// tag byte, whose low two bits give its kind.
//
// Finding an element takes the size of the one before, and that chain of loads bounds a plain
// decoder. So the sizes of one element and of two are first worked out for every input byte, with
// SIMD, and the chain then has one link for two elements. These are copied without a branch on
// their kind; whatever is long, overlaps itself or is near an end goes the careful way.
#include "frazil/io/file/snappy.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "frazil/base/numbers.h"
#include "frazil/platform/cpu.h"

#if FRAZIL_X86
#include <immintrin.h>
#endif

namespace frazil {
namespace {

enum Kind : uint8_t { Literal, ShortCopy, Copy, FarCopy };

constexpr size_t kLongestTagLiteral = 60;
constexpr size_t kLongestCopy = 64;
constexpr size_t kStep = 16;

struct Decoder {
  const uint8_t* in;
  const uint8_t* in_end;
  uint8_t* out;
  uint8_t* out_start;
  uint8_t* out_end;

  bool read_number(size_t bytes, size_t& number) {
    if (static_cast<size_t>(in_end - in) < bytes) return false;
    number = 0;
    for (size_t i = 0; i < bytes; ++i) number |= size_t{*in++} << (8 * i);
    return true;
  }

  bool read_length(size_t& length) {
    length = 0;
    for (int shift = 0; shift < 35 && in < in_end; shift += 7) {
      length |= size_t{*in & 0x7fU} << shift;
      if (*in++ < 0x80) return true;
    }
    return false;
  }

  bool copy_literal(size_t length) {
    if (length > kLongestTagLiteral) {
      if (!read_number(length - kLongestTagLiteral, length)) return false;
      ++length;
    }
    if (length > static_cast<size_t>(std::min(in_end - in, out_end - out))) return false;
    std::memcpy(out, in, length);
    in += length;
    out += length;
    return true;
  }

  bool copy_earlier(size_t offset, size_t length) {
    const auto room = static_cast<size_t>(out_end - out);
    if (offset - 1 >= static_cast<size_t>(out - out_start) || length > room) return false;
    const uint8_t* from = out - offset;
    if (room < kLongestCopy + kStep || offset < sizeof(uint64_t)) {
      for (size_t i = 0; i < length; ++i) out[i] = from[i];
    } else if (offset == sizeof(uint64_t)) {
      // A run of one value, which need not be read back.
      const auto value = load<uint64_t>(from);
      for (size_t i = 0; i < kLongestCopy; i += sizeof(value)) store(out + i, value);
    } else if (offset < kStep) {
      for (size_t i = 0; i < length; i += sizeof(uint64_t))
        store(out + i, load<uint64_t>(from + i));
    } else {
      for (size_t i = 0; i < length; i += kStep) std::memcpy(out + i, from + i, kStep);
    }
    out += length;
    return true;
  }

  bool decode_element() {
    const uint8_t tag = *in++;
    size_t offset = 0;
    switch (tag & 3) {
      case Literal: return copy_literal((tag >> 2) + 1);
      case ShortCopy:
        return read_number(1, offset) &&
               copy_earlier(offset + ((tag >> 5) << 8), ((tag >> 2) & 7) + 4);
      default:
        return read_number((tag & 3) == Copy ? 2 : 4, offset) &&
               copy_earlier(offset, (tag >> 2) + 1);
    }
  }
};

#if FRAZIL_X86

constexpr size_t kWindow = 1024;
// Sizes are looked up this far past a window, and an element copied from this far past its tag.
constexpr size_t kInputMargin = 96;
// The most that the quick way writes for a window: no element gives over six times its size.
constexpr size_t kOutputMargin = 6 * (kWindow + kInputMargin);

struct TagInfo {
  uint16_t offset_mask;  // Of the two bytes after the tag.
  uint16_t length;
  // Added to those bytes, it gives the offset less the length. That is negative for whatever the
  // quick way cannot copy, and zero for a literal.
  int32_t slack;
};

constexpr auto kTags = [] {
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
FRAZIL_AVX2 __m256i element_sizes(const uint8_t* in) {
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

bool has_room_for_window(const Decoder& decoder) {
  return static_cast<size_t>(decoder.in_end - decoder.in) >= kWindow + kInputMargin &&
         static_cast<size_t>(decoder.out_end - decoder.out) >= kOutputMargin;
}

// Stops when an end is near.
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

}  // namespace

bool decompress_snappy(std::span<const uint8_t> input, std::span<uint8_t> output) {
  Decoder decoder{input.data(), input.data() + input.size(), output.data(), output.data(),
                  output.data() + output.size()};
  size_t length = 0;
  if (!decoder.read_length(length) || length != output.size()) return false;
#if FRAZIL_X86
  if (use_avx2() && !decode_windows(decoder)) return false;
#endif
  while (decoder.in < decoder.in_end) {
    if (!decoder.decode_element()) return false;
  }
  return decoder.out == decoder.out_end;
}

}  // namespace frazil
