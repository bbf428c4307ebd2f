// Reading regular expressions in Polars' syntax, which is that of Rust's regex crate.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace frazil {

// The texts that a translation is for.
enum class TextForm : uint8_t {
  // \d, \s and \w stay ASCII, which gives the same matches with a far smaller program.
  Ascii,
  Unicode,
  // Each character stands between two marks, which are letters if it is part of a word. RE2's word
  // boundaries, which know only ASCII, then fall where Unicode's do.
  Marked,
};

// The pattern in RE2's syntax. `has_word_boundary` is set if it needs the Marked form.
std::string translate_pattern(std::string_view pattern, TextForm form, bool& has_word_boundary);

struct PatternLiterals {
  std::vector<std::string> parts;  // Every match holds these, in this order.
  bool complete = false;           // The pattern is only these, joined by `.*`.
};
PatternLiterals find_pattern_literals(std::string_view pattern);

// A pattern that matches exactly `text`.
std::string escape_pattern(std::string_view text);

}  // namespace frazil
