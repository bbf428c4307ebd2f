// The literal text in a regular expression of Polars' syntax, and the pattern for a text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frazil/base/export.h"

namespace frazil {

struct PatternLiterals {
  std::vector<std::string> parts;  // Every match holds these, in this order.
  bool complete = false;           // The pattern is only these, joined by `.*`.
};
PatternLiterals find_pattern_literals(std::string_view pattern);

// A pattern that matches exactly `text`.
FRAZIL_EXPORT std::string escape_pattern(std::string_view text);

}  // namespace frazil
