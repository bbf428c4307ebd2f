#include "frazil/base/regex_syntax.h"

#include <algorithm>
#include <cctype>

#include "frazil/base/check.h"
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

class Translator {
 public:
  Translator(std::string_view pattern, bool unicode)
      : pattern_(pattern), rest_(pattern), unicode_(unicode) {}

  std::string run() {
    while (!rest_.empty()) {
      const char character = next();
      if (verbose_ && is_one_of(character, " \t\n\r")) continue;
      if (verbose_ && character == '#') {
        until('\n');
      } else if (character == '\\') {
        escape();
      } else if (depth_ > 0) {
        class_member(character);
      } else if (character == '[') {
        open_class();
      } else if (character == '(' && accept("?")) {
        open_group();
      } else {
        if (character == '{' && (rest_.empty() || !is_one_of(rest_[0], "0123456789 "))) {
          refuse("a `{` must start a repetition, or be escaped");
        }
        out_ += character;
      }
    }
    return out_;
  }

 private:
  [[noreturn]] void refuse(std::string_view reason) const {
    fail<ComputeError>("regex error in '{}': {}", pattern_, reason);
  }

  char next() {
    if (rest_.empty()) refuse("it ends too early");
    const char character = rest_[0];
    rest_.remove_prefix(1);
    return character;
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

  void escape() {
    const char letter = next();
    if (const auto members = class_members(letter, unicode_); !members.empty()) {
      out_ += depth_ > 0 ? std::string(members) : fmt::format("[{}]", members);
      if (depth_ > 0 && rest_.starts_with("-") && !rest_.starts_with("--")) out_ += '\\';
    } else if (is_one_of(letter, "xuU") && accept("{")) {
      out_ += fmt::format("\\x{{{}}}", until('}'));
    } else if (letter == 'u' || letter == 'U') {
      out_ += "\\x{";
      for (int i = 0; i < (letter == 'u' ? 4 : 8); ++i) out_ += next();
      out_ += '}';
    } else if (is_one_of(letter, "pP") && accept("{")) {
      out_ += fmt::format("\\{}{{{}}}", letter, property_name(until('}')));
    } else if (depth_ == 0 && is_one_of(letter, "<>b")) {
      if (letter == 'b' && !accept("{start}")) accept("{end}");
      out_ += "\\b";
    } else {
      // RE2 would read these as a raw byte, a quotation, or an octal number.
      if (is_one_of(letter, "CQ0123456789")) refuse("backreferences and this escape do not exist");
      out_ += {'\\', letter};
    }
  }

  void open_class() {
    depth_ = 1;
    out_ += accept("^") ? "[^" : "[";
    if (accept("]")) out_ += "\\]";
  }

  void class_member(char character) {
    if (character == '[' && rest_.starts_with(':') && rest_.find(":]") != kNone) {
      out_ += fmt::format("[{}]", until(']'));
    } else if (character == '[') {
      if (rest_.starts_with('^')) refuse("a negated class within a class is not supported");
      ++depth_;
    } else if (character == ']') {
      if (--depth_ == 0) out_ += ']';
    } else {
      if (is_one_of(character, "&~-") && rest_.starts_with(character) && out_.back() != '[') {
        refuse("intersections and differences of classes are not supported");
      }
      out_ += character;
    }
  }

  void open_group() {
    if (rest_.find_first_of("=!") == 0 || rest_.starts_with("<=") || rest_.starts_with("<!")) {
      refuse("look-around is not supported");
    }
    if (accept("<") || accept("P<")) {
      out_ += "(?P<";
      return;
    }
    std::string flags;
    char flag = next();
    for (; flag != ')' && flag != ':'; flag = next()) {
      const bool is_on = flags.find('-') == kNone;
      if (flag == 'x') verbose_ = is_on;
      if (flag == 'u' && !is_on) unicode_ = false;
      if (!is_one_of(flag, "xuR")) flags += flag;
    }
    if (flags.ends_with('-')) flags.pop_back();
    if (flag == ':' || !flags.empty()) out_ += "(?" + flags + flag;
  }

  std::string_view pattern_;
  std::string_view rest_;
  bool unicode_;
  bool verbose_ = false;
  int depth_ = 0;  // Of classes.
  std::string out_;
};

}  // namespace

std::string translate_pattern(std::string_view pattern, bool unicode) {
  return Translator(pattern, unicode).run();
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

bool is_class_run(std::string_view pattern) {
  if (pattern.ends_with('+')) pattern.remove_suffix(1);
  if (pattern.size() == 2 && pattern[0] == '\\') return is_one_of(pattern[1], "dDsSwW");
  return pattern.size() > 2 && pattern[0] == '[' &&
         pattern.find_first_of("[]", 1) == pattern.size() - 1;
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
