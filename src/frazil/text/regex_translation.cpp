#include "frazil/text/regex_translation.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <set>
#include <utility>
#include <variant>
#include <vector>

#include "frazil/base/check.h"
#include "frazil/text/regex_classes.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr int kMostNestedClasses = 100;
// Each takes a pass over all of Unicode.
constexpr int kMostClassOperations = 32;
constexpr size_t kMostRepeats = 1000;  // RE2's limit.
constexpr char32_t kAsciiEnd = 0x80;

bool is_in(char32_t code, std::string_view set) {
  return code < kAsciiEnd && set.find(static_cast<char>(code)) != kNone;
}

class Translator {
 public:
  Translator(std::string_view pattern, TextForm form)
      : pattern_(pattern), rest_(pattern), form_(form) {}

  Translation run() {
    while (skip_comments(), !rest_.empty()) {
      const size_t start = out_.size();
      if (is_in(rest_[0], "*+?{")) {
        repetition();
        continue;
      }
      is_repeated_ = false;
      operand_ = start;
      switch (const char32_t code = next()) {
        case '\\': escape(); break;
        case '[': add_class(bracketed(0)); break;
        case '(': open_group(); break;
        case ')': close_group(); break;
        case '.': add_dot(); break;
        case '^':
        case '$': add_anchor(code); break;
        case '|':
          out_ += '|';
          operand_ = kNone;
          break;
        default: add_character(code);
      }
    }
    if (!groups_.empty()) refuse("a `(` is not closed");
    result_.pattern = std::move(out_);
    return std::move(result_);
  }

 private:
  // Flags apply until the end of their group.
  struct Flags {
    bool unicode = true;
    bool verbose = false;
    bool ignores_case = false;
    bool multi_line = false;
    bool dot_matches_all = false;
    bool crlf = false;
    bool ungreedy = false;

    // RE2 would fold "k" to the Kelvin sign, so ASCII's folding is spelled out.
    bool folds_in_re2() const { return ignores_case && unicode; }
  };
  struct Group {
    Flags outer;
    size_t start;
  };
  using Item = std::variant<char32_t, CharacterClass>;

  [[noreturn]] void refuse(std::string_view reason) const {
    fail<ComputeError>("regex error in '{}': {}", pattern_, reason);
  }

  bool has_unicode_classes() const { return flags_.unicode && form_ != TextForm::Ascii; }

  char32_t next() {
    if (rest_.empty()) refuse("it ends too early");
    size_t size = 0;
    const char32_t code = read_code_point(rest_, size);
    rest_.remove_prefix(size);
    return code;
  }

  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  void skip_comments() {
    while (flags_.verbose && !rest_.empty()) {
      size_t size = 0;
      if (rest_[0] == '#') {
        size = std::min(rest_.find('\n'), rest_.size());
      } else if (!is_white_space(read_code_point(rest_, size))) {
        return;
      }
      rest_.remove_prefix(size);
    }
  }

  // Up to and past a `}`.
  std::string braced() {
    std::string text;
    while (skip_comments(), !accept("}")) append_code_point(text, next());
    return text;
  }

  // What matches one character.
  void add_atom(const std::string& text) {
    out_ += form_ == TextForm::Marked ? "(?:(?s:.)" + text + "(?s:.))" : text;
  }

  void add_character(char32_t code) {
    if (flags_.ignores_case && !flags_.unicode && code < kAsciiEnd) {
      add_class({spell_character(code, true)});
    } else {
      add_atom(spell_character(code, false));
    }
  }

  void add_class(CharacterClass set) {
    if (!flags_.unicode) {
      // The first code point beyond ASCII stands for all those bytes.
      set = {combine_classes('|', set, {}, kAsciiEnd + 1, flags_.ignores_case)};
      if (set.members.ends_with("\\x{80}"))
        refuse("without Unicode, it could match half a character");
    }
    add_atom(fmt::format("[{}{}]", set.is_negated ? "^" : "", set.members));
  }

  void add_dot() {
    if (!flags_.unicode) refuse("without Unicode, `.` could match half a character");
    add_atom(flags_.dot_matches_all ? "(?s:.)" : flags_.crlf ? "[^\\r\\n]" : ".");
  }

  void use_line_marks(LineMarks marks) {
    if (std::exchange(has_line_marks_, true) && result_.line_marks != marks) {
      refuse(R"(it can have only one of `(?m)` anchors, `(?mR)` anchors, and `\<` or `\>`)");
    }
    result_.line_marks = marks;
  }

  void add_anchor(char32_t code) {
    if (flags_.multi_line)
      use_line_marks(flags_.crlf ? LineMarks::AtAnyLineEnd : LineMarks::AtLineFeeds);
    const std::string anchor(1, static_cast<char>(code));
    out_ += flags_.multi_line ? "(?m:" + anchor + ")" : anchor;
  }

  void add_word_boundary(char32_t letter) {
    if (result_.has_word_boundary && result_.has_ascii_words == flags_.unicode) {
      refuse("its word boundaries must be all Unicode's or all ASCII's");
    }
    result_.has_word_boundary = result_.differs_beyond_ascii = true;
    result_.has_ascii_words = !flags_.unicode;
    std::string side = letter == '<' ? "start" : letter == '>' ? "end" : "";
    if (const std::string_view before = rest_; letter == 'b' && accept("{")) {
      skip_comments();
      if (!rest_.empty() && std::isalpha(static_cast<unsigned char>(rest_[0])) != 0) {
        side = braced();
      } else {
        rest_ = before;
      }
    }
    if (side.empty()) {
      out_ += letter == 'B' ? "\\B" : "\\b";
      return;
    }
    if (side != "start" && side != "end" && side != "start-half" && side != "end-half") {
      refuse("there is no such word boundary");
    }
    use_line_marks(LineMarks::BetweenWords);
    out_ +=
        fmt::format("(?m:{}{})", side.ends_with("half") ? "" : "\\b", side[0] == 's' ? '^' : '$');
  }

  size_t repeat_count(std::string_view text) const {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\n\r"), text.size()));
    text = text.substr(0, text.find_last_not_of(" \t\n\r") + 1);
    size_t count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
    if (text.empty() || end != text.end()) refuse("a `{` must start a repetition, or be escaped");
    if (error != std::errc() || count > kMostRepeats) refuse("a repetition is at most 1000");
    return count;
  }

  void repetition() {
    if (operand_ == kNone) refuse("a repetition has nothing to repeat");
    std::string counts(1, static_cast<char>(next()));
    if (counts == "{") {
      const std::string text = braced();
      const size_t comma = text.find(',');
      counts += std::to_string(repeat_count(std::string_view(text).substr(0, comma)));
      if (comma != kNone) counts += ',';
      if (comma < text.size() - 1) counts += std::to_string(repeat_count(text.substr(comma + 1)));
      counts += '}';
      skip_comments();
    }
    // `a++` repeats a repetition; it is not possessive.
    if (std::exchange(is_repeated_, true)) out_.insert(operand_, "(?:") += ')';
    out_ += counts + (accept("?") != flags_.ungreedy ? "?" : "");
  }

  void escape() {
    if (!rest_.empty() && is_in(rest_[0], "<>bB")) {
      add_word_boundary(next());
    } else if (!rest_.empty() && is_in(rest_[0], "Az")) {
      out_ += {'\\', static_cast<char>(next())};
    } else if (const Item item = escaped(); const auto* code = std::get_if<char32_t>(&item)) {
      add_character(*code);
    } else {
      add_class(std::get<CharacterClass>(item));
    }
  }

  char32_t hexadecimal(char32_t letter) {
    skip_comments();
    std::string digits;
    const bool is_braced = accept("{");
    if (is_braced) digits = braced();
    for (int left = is_braced ? 0 : letter == 'x' ? 2 : letter == 'u' ? 4 : 8; left > 0; --left) {
      append_code_point(digits, next());
      skip_comments();
    }
    uint32_t code = kCodePoints;
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, code, 16).ptr != end || code >= kCodePoints ||
        (code >= 0xd800 && code <= 0xdfff)) {
      refuse("a hexadecimal escape names no character");
    }
    if (!flags_.unicode && !is_braced && letter == 'x' && code >= kAsciiEnd) {
      refuse("without Unicode, it could match half a character");
    }
    return code;
  }

  CharacterClass property(bool is_negated) {
    if (!flags_.unicode) refuse("`\\p` needs Unicode");
    skip_comments();
    std::string name;
    if (accept("{")) {
      name = braced();
    } else {
      append_code_point(name, next());
    }
    std::optional<CharacterClass> set = unicode_property(name);
    if (!set) refuse(fmt::format("the Unicode property '{}' is not supported", name));
    set->is_negated ^= is_negated;
    return *set;
  }

  // What follows a backslash, if it is no assertion.
  Item escaped() {
    const char32_t letter = next();
    if (letter >= kAsciiEnd) refuse("only ASCII can be escaped");
    if (auto set = perl_class(static_cast<char>(letter), has_unicode_classes())) {
      result_.differs_beyond_ascii |= flags_.unicode;
      return *set;
    }
    if (is_in(letter, "xuU")) return hexadecimal(letter);
    if (is_in(letter, "pP")) return property(letter == 'P');
    if (const size_t at = std::string_view("aftnrv").find(static_cast<char>(letter)); at != kNone) {
      return U"\a\f\t\n\r\v"[at];
    }
    if (is_in(letter, "0123456789")) refuse("backreferences are not supported");
    if (std::isalpha(static_cast<int>(letter)) != 0 || is_in(letter, "<>")) {
      refuse(fmt::format("`\\{}` is no escape here", static_cast<char>(letter)));
    }
    return letter;
  }

  std::string combined(char operation, const CharacterClass& left, const CharacterClass& right) {
    if (++class_operations_ > kMostClassOperations) refuse("it combines too many classes");
    result_.differs_beyond_ascii |= flags_.unicode;
    const char32_t count =
        form_ == TextForm::Ascii || !flags_.unicode ? kAsciiEnd + 1 : kCodePoints;
    return combine_classes(operation, left, right, count, flags_.ignores_case);
  }

  std::string members_of(const CharacterClass& set) {
    if (!set.is_negated) return set.members;
    const bool is_one_name = set.members.starts_with("\\p{") && set.members.rfind('\\') == 0;
    if (is_one_name && set.members.ends_with('}')) return "\\P" + set.members.substr(2);
    return combined('|', set, {});
  }

  Item class_item() {
    if (rest_.size() > 1 && rest_[0] == '\\' && is_in(rest_[1], "DSW")) {
      rest_.remove_prefix(1);
      result_.differs_beyond_ascii |= flags_.unicode;
      return CharacterClass{negated_perl_members(static_cast<char>(next()), has_unicode_classes())};
    }
    const char32_t code = next();
    Item item = code == '\\' ? escaped() : code;
    const auto* character = std::get_if<char32_t>(&item);
    if (!flags_.unicode && character != nullptr && *character >= kAsciiEnd) {
      refuse("without Unicode, a class holds only ASCII");
    }
    return item;
  }

  // One character, one class or a range.
  std::string class_range() {
    const Item first = class_item();
    skip_comments();
    const std::string_view before = rest_;
    if (!accept("-") || (skip_comments(), rest_.starts_with(']') || rest_.starts_with('-'))) {
      rest_ = before;
      const auto* code = std::get_if<char32_t>(&first);
      return code != nullptr ? spell_character(*code, true) : members_of(std::get<1>(first));
    }
    const Item last = class_item();
    if (first.index() != 0 || last.index() != 0) refuse("a range must be of two characters");
    if (std::get<0>(first) > std::get<0>(last)) refuse("a range ends before it starts");
    return spell_character(std::get<0>(first), true) + "-" +
           spell_character(std::get<0>(last), true);
  }

  // After its `[`.
  std::optional<std::string> accept_posix_class() {
    const size_t end = rest_.find(":]", 1);
    if (!rest_.starts_with(':') || end == kNone) return std::nullopt;
    std::optional<std::string> members = posix_class(rest_.substr(1, end - 1));
    if (members) rest_.remove_prefix(end + 2);
    return members;
  }

  // From after its `[` to past its `]`.
  CharacterClass bracketed(int depth) {
    if (depth == kMostNestedClasses) refuse("its classes are nested too deeply");
    const bool is_negated = (skip_comments(), accept("^"));
    std::string members;
    while (skip_comments(), accept("-")) members += "\\-";
    if (members.empty() && accept("]")) members = "\\]";
    std::string left;
    char operation = 0;
    const auto so_far = [&] {
      return operation != 0 ? combined(operation, {left}, {members}) : members;
    };
    while (skip_comments(), !accept("]")) {
      if (accept("[")) {
        const std::optional<std::string> named = accept_posix_class();
        members += named ? *named : members_of(bracketed(depth + 1));
      } else if (rest_.size() > 1 && is_in(rest_[0], "&-~") && rest_[1] == rest_[0]) {
        left = so_far();
        members.clear();
        operation = rest_[0];
        rest_.remove_prefix(2);
      } else {
        members += class_range();
      }
    }
    return {so_far(), is_negated};
  }

  // Returns the `)` or `:` that ends them.
  char32_t read_flags() {
    constexpr std::string_view kLetters = "uximsRU";
    const std::array flags{&flags_.unicode,    &flags_.verbose,         &flags_.ignores_case,
                           &flags_.multi_line, &flags_.dot_matches_all, &flags_.crlf,
                           &flags_.ungreedy};
    std::string seen;
    char32_t code = next();
    for (; code != ')' && code != ':'; code = next()) {
      if ((!is_in(code, kLetters) && code != '-') || is_in(code, seen)) {
        refuse("a flag is unknown, or given twice");
      }
      seen += static_cast<char>(code);
      if (code != '-') *flags[kLetters.find(seen.back())] = !is_in('-', seen);
    }
    if (seen.ends_with('-') || (seen.empty() && code == ')')) refuse("a flag is missing");
    return code;
  }

  std::string group_name() {
    const size_t end = rest_.find('>');
    const std::string name(rest_.substr(0, end));
    if (end == kNone || name.empty() || is_in(name[0], "0123456789"))
      refuse("a group's name is not valid");
    if (!names_.insert(name).second) refuse("two groups have one name");
    rest_.remove_prefix(end + 1);
    return name;
  }

  void open_group() {
    const Group group{flags_, std::exchange(operand_, kNone)};
    skip_comments();
    if (accept("?=") || accept("?!") || accept("?<=") || accept("?<!")) {
      refuse("look-around is not supported");
    }
    if (accept("?<") || accept("?P<")) {
      out_ += fmt::format("(?P<{}>", group_name());
    } else if (!accept("?")) {
      out_ += '(';
    } else {
      const bool is_group = read_flags() == ':';
      const bool folds = flags_.folds_in_re2();
      const std::string change = folds == group.outer.folds_in_re2() ? "" : folds ? "i" : "-i";
      if (is_group || !change.empty()) out_ += "(?" + change + (is_group ? ":" : ")");
      if (!is_group) return;
    }
    groups_.push_back(group);
  }

  void close_group() {
    if (groups_.empty()) refuse("a `)` closes no group");
    flags_ = groups_.back().outer;
    operand_ = groups_.back().start;
    groups_.pop_back();
    out_ += ')';
  }

  std::string_view pattern_;
  std::string_view rest_;
  TextForm form_;
  Flags flags_;
  std::vector<Group> groups_;  // Those that are open.
  std::set<std::string> names_;
  size_t operand_ = kNone;  // Where in `out_` a repetition's operand would start.
  bool is_repeated_ = false;
  bool has_line_marks_ = false;
  int class_operations_ = 0;
  std::string out_;
  Translation result_;
};

}  // namespace

Translation translate_pattern(std::string_view pattern, TextForm form) {
  return Translator(pattern, form).run();
}

}  // namespace frazil
