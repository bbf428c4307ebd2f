// Code points in UTF-8 text. A parameter named `text` must be valid UTF-8.
#pragma once

#include <algorithm>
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

inline size_t count_code_points(std::string_view text) {
  size_t count = 0;
  size_t i = 0;
  for (; i + 8 <= text.size(); i += 8) {
    const auto word = load<uint64_t>(text.data() + i);
    const uint64_t starts = ((~word | (word << 1)) & kTopBitOfEachByte) >> 7;
    count += (starts * (kTopBitOfEachByte >> 7)) >> 56;
  }
  return count + std::count_if(text.begin() + i, text.end(), starts_code_point);
}

// The byte at which the code point `count` places after `from` starts, or else the text's size.
inline size_t skip_code_points(std::string_view text, size_t from, size_t count) {
  while (count > 0 && from + 8 <= text.size() &&
         (load<uint64_t>(text.data() + from) & kTopBitOfEachByte) == 0) {
    const size_t step = std::min<size_t>(count, 8);
    from += step;
    count -= step;
  }
  for (; count > 0 && from < text.size(); --count) {
    ++from;
    while (from < text.size() && !starts_code_point(text[from])) ++from;
  }
  return from;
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
