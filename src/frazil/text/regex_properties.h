// What `\p{...}` stands for in Polars, as classes that RE2 can match.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace frazil {

// A set of characters: what stands between RE2's brackets, or all but those.
struct CharacterClass {
  std::string members;
  bool is_negated = false;
};

// `text` is a name, or `key=name` or `key!=name`. None for a property that is not built. The name
// of a script is left for RE2 to check.
std::optional<CharacterClass> unicode_property(std::string_view text);

}  // namespace frazil
