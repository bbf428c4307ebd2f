// Code points in UTF-8 text. A parameter named `text` must be valid UTF-8.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "frazil/base/export.h"
#include "frazil/base/numbers.h"

namespace frazil {

inline constexpr uint64_t kTopBitOfEachByte = 0x8080808080808080;

FRAZIL_EXPORT bool is_valid_utf8(std::string_view bytes);
bool is_ascii(std::string_view bytes);
// With U+FFFD for each byte, or unfinished sequence, that is not UTF-8.
std::string replace_invalid_utf8(std::string_view bytes);

inline bool starts_code_point(char byte) { return (static_cast<uint8_t>(byte) & 0xc0) != 0x80; }

// Of the up to eight bytes at `from`, in a text of at least eight. Each byte of the result counts
// the code points that start up to there.
inline uint64_t count_starts_in_word(std::string_view text, size_t from) {
  const size_t first = std::min(from, text.size() - 8);
  const auto word = load<uint64_t>(text.data() + first);
  const uint64_t starts = ((~word | (word << 1)) & kTopBitOfEachByte) >> 7;
  return (starts >> (8 * (from - first))) * (kTopBitOfEachByte >> 7);
}

inline size_t count_code_points(std::string_view text) {
  if (text.size() < 8) return std::ranges::count_if(text, starts_code_point);
  size_t count = 0;
  for (size_t i = 0; i < text.size(); i += 8) count += count_starts_in_word(text, i) >> 56;
  return count;
}

// The byte at which the code point `count` places after `from` starts, or else the text's size.
inline size_t skip_code_points(std::string_view text, size_t from, size_t count) {
  if (text.size() < 8) {
    while (from < text.size() && !(starts_code_point(text[from]) && count-- == 0)) ++from;
    return from;
  }
  for (; from < text.size(); from += 8) {
    const uint64_t counts = count_starts_in_word(text, from);
    if (count < counts >> 56) {
      const uint64_t beyond = counts + (0x7f - count) * (kTopBitOfEachByte >> 7);
      return from + std::countr_zero(beyond & kTopBitOfEachByte) / 8;
    }
    count -= counts >> 56;
  }
  return text.size();
}

// These move `position` past, or to the start of, the code point that they return.
char32_t read_code_point(std::string_view text, size_t& position);
char32_t read_code_point_before(std::string_view text, size_t& position);
void append_code_point(std::string& out, char32_t code_point);

// The end of the grapheme cluster (a character with its accents and modifiers) at `start`.
size_t end_of_grapheme(std::string_view text, size_t start);

// Unicode's White_Space property.
bool is_white_space(char32_t code_point);

}  // namespace frazil
