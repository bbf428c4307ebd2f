// Walks text by characters, with the columns that each takes in a terminal.
#pragma once

#include <utf8proc.h>

#include <string_view>

namespace frazil {

struct Character {
  size_t bytes;
  size_t width;
  int32_t code;  // Negative for a byte that is not UTF-8, which counts as one character.
};

inline Character first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                      std::ssize(text), &code);
  if (bytes <= 1) return {1, 1, bytes == 1 ? code : -1};
  return {static_cast<size_t>(bytes), static_cast<size_t>(utf8proc_charwidth(code)), code};
}

// Takes off the front of `text` as much as fits, and at least one character if `must_advance`.
inline std::string_view take_fitting(std::string_view& text, size_t room, bool must_advance) {
  size_t bytes = 0;
  while (bytes < text.size()) {
    const Character next = first_character(text.substr(bytes));
    if (next.width > room && (bytes > 0 || !must_advance)) break;
    room -= std::min(room, next.width);
    bytes += next.bytes;
  }
  const std::string_view taken = text.substr(0, bytes);
  text.remove_prefix(bytes);
  return taken;
}

}  // namespace frazil
