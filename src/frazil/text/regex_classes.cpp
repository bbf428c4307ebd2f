#include "frazil/text/regex_classes.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "frazil/base/check.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

// Whether each of the first `count` code points is in the class.
std::vector<bool> code_points_in(const CharacterClass& set, char32_t count, bool ignore_case) {
  std::vector<bool> found(count, set.is_negated);
  if (set.members.empty()) return found;
  std::string all;
  for (char32_t code = 0; code < count; ++code) {
    if (code < 0xd800 || code > 0xdfff) append_code_point(all, code);
  }
  const RE2 runs((ignore_case ? "(?i)([" : "([") + set.members + "]+)", RE2::Quiet);
  if (!runs.ok()) fail<ComputeError>("regex error: {}", runs.error());
  re2::StringPiece rest(all);
  for (re2::StringPiece run; RE2::FindAndConsume(&rest, runs, &run);) {
    for (size_t at = 0; at < run.size();) {
      found[read_code_point({run.data(), run.size()}, at)] = !set.is_negated;
    }
  }
  return found;
}

}  // namespace

std::optional<CharacterClass> perl_class(char letter, bool unicode) {
  const bool is_negated = letter == 'D' || letter == 'S' || letter == 'W';
  switch (is_negated ? std::tolower(letter) : letter) {
    case 'd': return CharacterClass{unicode ? R"(\p{Nd})" : R"(\d)", is_negated};
    case 's': return CharacterClass{unicode ? R"(\t-\r\x{85}\p{Z})" : R"(\t-\r\x20)", is_negated};
    case 'w':
      // The ranges are joiners, and the letters in circles and squares.
      return CharacterClass{unicode ? R"(\pL\pM\p{Nd}\p{Nl}\p{Pc}\x{200c}-\x{200d})"
                                      R"(\x{24b6}-\x{24e9}\x{1f130}-\x{1f149})"
                                      R"(\x{1f150}-\x{1f169}\x{1f170}-\x{1f189})"
                                    : R"(\w)",
                            is_negated};
    default: return std::nullopt;
  }
}

std::string negated_perl_members(char letter, bool unicode) {
  if (letter == 'D') return unicode ? R"(\P{Nd})" : R"(\D)";
  if (!unicode) return letter == 'W' ? R"(\W)" : R"(\x00-\x08\x0e-\x1f\x21-\x{10ffff})";
  if (letter == 'S') {
    return R"(\x00-\x08\x0e-\x1f\x21-\x84\x86-\x9f\xa1-\x{167f}\x{1681}-\x{1fff})"
           R"(\x{200b}-\x{2027}\x{202a}-\x{202e}\x{2030}-\x{205e}\x{2060}-\x{2fff})"
           R"(\x{3001}-\x{10ffff})";
  }
  static const std::string not_in_words =
      combine_classes('|', *perl_class('W', true), {}, kCodePoints, false);
  return not_in_words;
}

std::optional<std::string> posix_class(std::string_view name) {
  constexpr std::string_view kNames[] = {"alnum", "alpha", "ascii", "blank", "cntrl",
                                         "digit", "graph", "lower", "print", "punct",
                                         "space", "upper", "word",  "xdigit"};
  if (std::ranges::count(kNames, name.substr(name.starts_with('^') ? 1 : 0)) == 0) return {};
  return fmt::format("[:{}:]", name);
}

std::string spell_character(char32_t code, bool is_in_class) {
  if (code == '\t' || code == '\n' || code == '\r') {
    return code == '\t' ? "\\t" : code == '\n' ? "\\n" : "\\r";
  }
  if (code < ' ' || code > '~') return fmt::format("\\x{{{:x}}}", static_cast<uint32_t>(code));
  const std::string_view syntax = is_in_class ? "\\[]^-:" : "\\.+*?()|[]{}^$";
  const char character = static_cast<char>(code);
  return (syntax.find(character) == std::string_view::npos ? "" : "\\") + std::string(1, character);
}

std::string combine_classes(char operation, const CharacterClass& left, const CharacterClass& right,
                            char32_t count, bool ignore_case) {
  const std::vector<bool> in_left = code_points_in(left, count, ignore_case);
  const std::vector<bool> in_right = code_points_in(right, count, ignore_case);
  const auto is_member = [&](char32_t code) {
    if (operation == '|') return in_left[code] || in_right[code];
    if (operation == '~') return in_left[code] != in_right[code];
    return in_left[code] && in_right[code] == (operation == '&');
  };
  std::string members = R"(\P{Any})";
  for (uint32_t code = 0; code < count; ++code) {
    if (!is_member(code)) continue;
    const uint32_t first = code;
    while (code + 1 < count && is_member(code + 1)) ++code;
    members += fmt::format("\\x{{{:x}}}-\\x{{{:x}}}", first, code);
  }
  return members;
}

}  // namespace frazil
