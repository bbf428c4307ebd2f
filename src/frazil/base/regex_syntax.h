// Reading regular expressions in Polars' syntax, which is that of Rust's regex crate.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace frazil {

// The pattern in RE2's syntax. Without `unicode`, \d, \s and \w stay ASCII, which gives the same
// matches on ASCII text with a far smaller program.
std::string translate_pattern(std::string_view pattern, bool unicode);

struct PatternLiterals {
  std::vector<std::string> parts;  // Every match holds these, in this order.
  bool complete = false;           // The pattern is only these, joined by `.*`.
};
PatternLiterals find_pattern_literals(std::string_view pattern);

// Whether the pattern is one class of characters, perhaps with a `+`.
bool is_class_run(std::string_view pattern);

// A pattern that matches exactly `text`.
std::string escape_pattern(std::string_view text);

}  // namespace frazil
