#include "frazil/text/regex_syntax.h"

#include <cctype>
#include <vector>

#include "frazil/text/utf8.h"

namespace frazil {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool is_one_of(char character, std::string_view set) { return set.find(character) != kNone; }

}  // namespace

// Stops at the first construct that is not literal text, so every match holds what it finds.
PatternLiterals find_pattern_literals(std::string_view pattern) {
  if (pattern.find('|') != kNone) return {};
  // This flag changes only what a dot matches.
  if (pattern.starts_with("(?s)")) pattern.remove_prefix(4);
  PatternLiterals literals{{""}, true};
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char character = pattern[i];
    std::string& part = literals.parts.back();
    if (character == '\\' && i + 1 < pattern.size() &&
        std::ispunct(static_cast<unsigned char>(pattern[i + 1])) != 0 &&
        !is_one_of(pattern[i + 1], "<>")) {
      part += pattern[++i];
    } else if (!is_one_of(character, "\\.+*?()[{^$")) {
      part += character;
    } else if (pattern.substr(i).starts_with(".*")) {
      ++i;
      literals.parts.emplace_back();
    } else {
      literals.complete = false;
      if (is_one_of(character, "*+?{") && !part.empty()) {
        size_t end = part.size();
        read_code_point_before(part, end);
        part.resize(end);
      }
      if (is_one_of(character, "\\([{")) break;
      literals.parts.emplace_back();
    }
  }
  std::erase(literals.parts, "");
  return literals;
}

std::string escape_pattern(std::string_view text) {
  std::string pattern;
  for (const char character : text) {
    if (is_one_of(character, "\\.+*?()|[]{}^$#&-~")) pattern += '\\';
    pattern += character;
  }
  return pattern;
}

}  // namespace frazil
