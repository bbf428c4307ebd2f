// The patterns of LIKE and its kin. In LIKE, % stands for any text and _ for one character.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace frazil::sql_frontend {

// A regular expression that matches the same whole texts. `escape` is one character or empty.
std::string like_to_regex(std::string_view pattern, std::string_view escape, bool ignores_case);

// Likewise for SIMILAR TO, which adds | * + ? {m,n} ( ) and [ ] as regular expressions have them.
std::string similar_to_regex(std::string_view pattern, std::string_view escape);
// Likewise for GLOB, which has *, ? and [ ].
std::string glob_to_regex(std::string_view pattern);

// A pattern whose only wildcards are a % at either end, which a plain search can test.
struct PlainPattern {
  std::string text;
  bool is_open_before;
  bool is_open_after;
};
std::optional<PlainPattern> plain_pattern(std::string_view pattern, std::string_view escape);

}  // namespace frazil::sql_frontend
