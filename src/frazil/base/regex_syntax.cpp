#include "frazil/base/regex_syntax.h"

#include <algorithm>
#include <cctype>

#include <utility>
#include "frazil/base/check.h"
#include "frazil/base/regex.h"
#include "frazil/base/utf8.h"

namespace frazil {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool is_one_of(char character, std::string_view set) { return set.find(character) != kNone; }

// What a Perl class stands for between brackets; empty for another escape.
std::string_view class_members(char letter, bool unicode) {
  switch (letter) {
    case 'd': return unicode ? R"(\p{Nd})" : R"(\d)";
    case 'D': return unicode ? R"(\P{Nd})" : R"(\D)";
    case 's': return unicode ? R"(\t-\r\x{85}\p{Z})" : R"(\t-\r\x20)";
    case 'S':
      return R"(\x00-\x08\x0e-\x1f\x21-\x84\x86-\x9f\xa1-\x{167f}\x{1681}-\x{1fff})"
             R"(\x{200b}-\x{2027}\x{202a}-\x{202e}\x{2030}-\x{205e}\x{2060}-\x{2fff})"
             R"(\x{3001}-\x{10ffff})";
    case 'w': return unicode ? R"(\pL\pM\p{Nd}\p{Nl}\p{Pc}\x{200c}-\x{200d})" : R"(\w)";
    case 'W': return unicode ? R"(\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}\pS\pZ\pC\p{No})" : R"(\W)";
    default: return {};
  }
}

// RE2 knows general categories by their short names only, and scripts without a key.
std::string property_name(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kLongNames[] = {
      {"Alphabetic", "L"},
      {"Alpha", "L"},
      {"Letter", "L"},
      {"Lowercase", "Ll"},
      {"Lower", "Ll"},
      {"Lowercase_Letter", "Ll"},
      {"Uppercase", "Lu"},
      {"Upper", "Lu"},
      {"Uppercase_Letter", "Lu"},
      {"Mark", "M"},
      {"Number", "N"},
      {"Decimal_Number", "Nd"},
      {"Punctuation", "P"},
      {"Punct", "P"},
      {"Symbol", "S"},
      {"Currency_Symbol", "Sc"},
      {"Separator", "Z"},
      {"Control", "Cc"},
      {"Nonspacing_Mark", "Mn"},
      {"Space_Separator", "Zs"}};
  name.remove_prefix(name.find_first_of("=:") + 1);
  for (const auto& [long_name, short_name] : kLongNames) {
    if (name == long_name) return std::string(short_name);
  }
  return std::string(name);
}

constexpr char32_t kCodePoints = 0x110000;

// Whether each of the first `count` code points is in the class with these members.
std::vector<bool> code_points_in(const std::string& members, char32_t count, bool ignore_case) {
  std::string all;
  for (char32_t code = 0; code < count; ++code) {
    if (code < 0xd800 || code > 0xdfff) append_code_point(all, code);
  }
  std::vector<bool> found(count);
  std::string_view run;
  Regex((ignore_case ? "(?i)[" : "[") + members + "]+").for_each_match(all, {&run, 1}, [&] {
    for (size_t at = 0; at < run.size();) found[read_code_point(run, at)] = true;
    return true;
  });
  return found;
}

// The members of the class that `&`, `-` or `~` makes of two others, among `count` code points.
std::string combine_classes(char operation, const std::string& left, const std::string& right,
                            char32_t count, bool ignore_case) {
  const std::vector<bool> in_left = code_points_in(left, count, ignore_case);
  const std::vector<bool> in_right = code_points_in(right, count, ignore_case);
  const auto is_member = [&](char32_t code) {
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

class Translator {
 public:
  Translator(std::string_view pattern, TextForm form)
      : pattern_(pattern), rest_(pattern), form_(form) {}

  bool has_word_boundary() const { return has_word_boundary_; }

  std::string run() {
    while (skip_comments(), !rest_.empty()) {
      if (accept("\\")) {
        escape();
      } else if (accept("[")) {
        const bool is_negated = accept("^");
        atom(fmt::format("[{}{}]", is_negated ? "^" : "", class_body(0)));
      } else if (accept("(?")) {
        open_group();
      } else if (accept("{")) {
        repetition();
      } else if (accept("(")) {
        outer_flags_.push_back(flags_);
        out_ += '(';
      } else if (accept(")")) {
        close_group();
      } else if (is_one_of(rest_[0], "|*+?^$")) {
        out_ += next();
      } else {
        atom(next_character());
      }
    }
    return out_;
  }

 private:
  static constexpr int kMostNestedClasses = 100;
  // Each takes a pass over all of Unicode.
  static constexpr int kMostClassOperations = 32;

  // Those that the translation must follow itself. They hold to the end of their group.
  struct Flags {
    bool unicode = true;
    bool verbose = false;
    bool ignores_case = false;
  };

  bool has_unicode_classes() const { return flags_.unicode && form_ != TextForm::Ascii; }

  [[noreturn]] void refuse(std::string_view reason) const {
    fail<ComputeError>("regex error in '{}': {}", pattern_, reason);
  }

  char next() {
    if (rest_.empty()) refuse("it ends too early");
    const char character = rest_[0];
    rest_.remove_prefix(1);
    return character;
  }

  std::string next_character() {
    std::string bytes(1, next());
    while (!rest_.empty() && !starts_code_point(rest_[0])) bytes += next();
    return bytes;
  }

  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  // The text before `end`, which is consumed too.
  std::string_view until(char end) {
    const std::string_view text = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
    return text;
  }

  void skip_comments() {
    while (flags_.verbose && !rest_.empty() && is_one_of(rest_[0], " \t\n\r#")) {
      if (next() == '#') until('\n');
    }
  }

  // What matches one character.
  void atom(const std::string& text) {
    out_ += form_ == TextForm::Marked ? "(?:(?s:.)" + text + "(?s:.))" : text;
  }

  void repetition() {
    const size_t end = rest_.find_first_not_of("0123456789, ");
    if (end == kNone || rest_[end] != '}' || is_one_of(rest_[0], ",}")) {
      refuse("a `{` must start a repetition, or be escaped");
    }
    std::string counts(until('}'));
    std::erase(counts, ' ');
    out_ += '{' + counts + '}';
  }

  void escape() {
    const char letter = next();
    if (is_one_of(letter, "<>bB")) {
      if (letter == 'b' && !accept("{start}")) accept("{end}");
      out_ += letter == 'B' ? "\\B" : "\\b";
      has_word_boundary_ = has_word_boundary_ || flags_.unicode;
    } else if (is_one_of(letter, "Az")) {
      out_ += {'\\', letter};
    } else {
      const std::string members = escaped_members(letter);
      atom(class_members(letter, has_unicode_classes()).empty() ? members : '[' + members + ']');
    }
  }

  // What an escape stands for between brackets.
  std::string escaped_members(char letter) {
    if (const auto members = class_members(letter, has_unicode_classes()); !members.empty()) {
      return std::string(members);
    }
    if (is_one_of(letter, "xuU")) {
      if (accept("{")) return fmt::format("\\x{{{}}}", until('}'));
      std::string digits;
      for (int i = letter == 'x' ? 2 : (letter == 'u' ? 4 : 8); i > 0; --i) digits += next();
      return fmt::format("\\x{{{}}}", digits);
    }
    if (is_one_of(letter, "pP")) {
      return fmt::format("\\{}{{{}}}", letter,
                         accept("{") ? property_name(until('}')) : std::string(1, next()));
    }
    // RE2 would read these as a raw byte, a quotation, or an octal number.
    if (is_one_of(letter, "CQ0123456789")) refuse("backreferences and this escape do not exist");
    return {'\\', letter};
  }

  std::string combined(char operation, const std::string& left, const std::string& right) {
    if (++class_operations_ > kMostClassOperations) refuse("it combines too many classes");
    const auto or_none = [](const std::string& members) {
      return members.empty() ? R"(\P{Any})" : members;
    };
    return combine_classes(operation, or_none(left), or_none(right),
                           form_ == TextForm::Ascii ? 128 : kCodePoints, flags_.ignores_case);
  }

  // The members of a class, up to and past its `]`.
  std::string class_body(int depth) {
    if (depth == kMostNestedClasses) refuse("its classes are nested too deeply");
    std::string left;
    char operation = 0;
    std::string members = accept("]") ? "\\]" : "";
    while (accept("-")) members += "\\-";
    const auto so_far = [&] {
      return operation != 0 ? combined(operation, left, members) : members;
    };
    bool follows_class = false;
    while (skip_comments(), !accept("]")) {
      const bool was_class = std::exchange(follows_class, false);
      if (accept("\\")) {
        const char letter = next();
        members += escaped_members(letter);
        follows_class = is_one_of(letter, "dDsSwWpP");
      } else if (rest_.starts_with("[:") && rest_.find(":]") != kNone) {
        members += fmt::format("{}]", until(']'));
      } else if (accept("[")) {
        members += accept("^") ? combined('-', R"(\p{Any})", class_body(depth + 1))
                               : class_body(depth + 1);
        follows_class = true;
      } else if (rest_.size() > 1 && is_one_of(rest_[0], "&-~") && rest_[1] == rest_[0]) {
        left = so_far();
        members.clear();
        operation = rest_[0];
        rest_.remove_prefix(2);
      } else {
        // A dash that ends no range must not start one with what follows this class.
        const bool is_plain_dash = rest_.starts_with("-]") || (was_class && rest_.starts_with('-'));
        if (is_plain_dash || rest_.starts_with('^')) members += '\\';
        members += next_character();
      }
    }
    return so_far();
  }

  void open_group() {
    if (rest_.find_first_of("=!") == 0 || rest_.starts_with("<=") || rest_.starts_with("<!")) {
      refuse("look-around is not supported");
    }
    if (accept("<") || accept("P<")) {
      outer_flags_.push_back(flags_);
      out_ += fmt::format("(?P<{}>", until('>'));
      return;
    }
    const Flags outer = flags_;
    std::string flags;
    char flag = next();
    for (; flag != ')' && flag != ':'; flag = next()) {
      const bool is_on = flags.find('-') == kNone;
      if (flag == 'x') flags_.verbose = is_on;
      if (flag == 'i') flags_.ignores_case = is_on;
      if (flag == 'u') flags_.unicode = is_on;
      if (!is_one_of(flag, "xuR")) flags += flag;
    }
    if (flags.ends_with('-')) flags.pop_back();
    if (flag == ':' || !flags.empty()) out_ += "(?" + flags + flag;
    if (flag == ':') outer_flags_.push_back(outer);
  }

  void close_group() {
    if (outer_flags_.empty()) refuse("a `)` closes no group");
    flags_ = outer_flags_.back();
    outer_flags_.pop_back();
    out_ += ')';
  }

  std::string_view pattern_;
  std::string_view rest_;
  TextForm form_;
  Flags flags_;
  std::vector<Flags> outer_flags_;
  bool has_word_boundary_ = false;
  int class_operations_ = 0;
  std::string out_;
};

}  // namespace

std::string translate_pattern(std::string_view pattern, TextForm form, bool& has_word_boundary) {
  Translator translator(pattern, form);
  std::string translated = translator.run();
  has_word_boundary = translator.has_word_boundary();
  return translated;
}

// Reads up to the first construct that is not plain, so what it finds is certain.
PatternLiterals find_pattern_literals(std::string_view pattern) {
  if (pattern.find('|') != kNone) return {};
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
