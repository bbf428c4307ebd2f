// Builds the members of RE2's character classes, which support neither nesting nor set operations.
#pragma once

#include "frazil/text/regex_properties.h"

namespace frazil {

inline constexpr char32_t kCodePoints = 0x110000;

// For the letter of `\d`, `\S` and the like; none for another escape.
std::optional<CharacterClass> perl_class(char letter, bool unicode);
// The members of such a class that is negated, for use within another.
std::string negated_perl_members(char letter, bool unicode);
// For "alpha" and the like, as in `[[:alpha:]]`.
std::optional<std::string> posix_class(std::string_view name);

// One character, for use within brackets or outside them.
std::string spell_character(char32_t code, bool is_in_class);

// The members of the class that `&`, `-`, `~` or `|` makes of two others, among the first `count`
// code points. For all of Unicode that takes some milliseconds.
std::string combine_classes(char operation, const CharacterClass& left, const CharacterClass& right,
                            char32_t count, bool ignore_case);

}  // namespace frazil
