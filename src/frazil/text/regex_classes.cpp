#include "frazil/text/regex_classes.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <vector>

#include "frazil/base/check.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

std::string spell_code_points(char32_t count) {
  std::string all;
  for (char32_t code = 0; code < count; ++code) {
    if (code < 0xd800 || code > 0xdfff) append_code_point(all, code);
  }
  return all;
}

// A class as the code points at which its runs start and end.
class Runs {
 public:
  // RE2 finds them in `all`, which spells the code points in order.
  Runs(const CharacterClass& set, std::string_view all, bool ignore_case)
      : is_negated_(set.is_negated) {
    if (set.members.empty()) return;
    const RE2 runs((ignore_case ? "(?i)[" : "[") + set.members + "]+", RE2::Quiet);
    if (!runs.ok()) fail<ComputeError>("regex error: {}", runs.error());
    re2::StringPiece run;
    for (size_t end = 0; runs.Match(all, end, all.size(), RE2::UNANCHORED, &run, 1);) {
      const size_t start = run.data() - all.data();
      end = start + run.size();
      for (size_t at : {start, end})
        edges_.push_back(at < all.size() ? read_code_point(all, at) : kCodePoints);
    }
  }

  const std::vector<char32_t>& edges() const { return edges_; }
  bool contains(char32_t code) const {
    return ((std::ranges::upper_bound(edges_, code) - edges_.begin()) % 2 == 1) != is_negated_;
  }

 private:
  std::vector<char32_t> edges_;
  bool is_negated_;
};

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
  std::string few;
  const auto all = [&]() -> std::string_view {
    if (count < kCodePoints) return few = spell_code_points(count);
    static const std::string unicode = spell_code_points(kCodePoints);
    return unicode;
  }();
  const Runs in_left(left, all, ignore_case);
  const Runs in_right(right, all, ignore_case);
  const auto is_member = [&](char32_t code) {
    if (operation == '|') return in_left.contains(code) || in_right.contains(code);
    if (operation == '~') return in_left.contains(code) != in_right.contains(code);
    return in_left.contains(code) && in_right.contains(code) == (operation == '&');
  };
  std::set<char32_t> edges{0, count};
  for (const Runs* runs : {&in_left, &in_right})
    edges.insert(runs->edges().begin(), runs->edges().end());
  std::string members = R"(\P{Any})";
  for (auto edge = edges.begin(); *edge < count; ++edge) {
    if (!is_member(*edge)) continue;
    members += fmt::format("\\x{{{:x}}}-\\x{{{:x}}}", uint32_t{*edge}, *std::next(edge) - 1U);
  }
  return members;
}

}  // namespace frazil
