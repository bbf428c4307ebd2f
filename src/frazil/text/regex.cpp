#include "frazil/text/regex.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>

#include "frazil/base/check.h"
#include "frazil/platform/text_search.h"
#include "frazil/text/class_sequence.h"
#include "frazil/text/regex_syntax.h"
#include "frazil/text/regex_translation.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

constexpr size_t kNone = std::string_view::npos;
// Unicode classes under a counted repetition outgrow RE2's default of 8 MiB.
constexpr int64_t kProgramMemory = int64_t{64} << 20;

// A ClassSequence takes about as long to make as this many searches.
constexpr size_t kSearchesBeforeSequence = 64;

// A text in the Marked form.
class MarkedText {
 public:
  explicit MarkedText(const Translation& translation)
      : has_ascii_words_(translation.has_ascii_words), line_marks_(translation.line_marks) {}

  void assign(std::string_view text) {
    marked_.clear();
    starts_.assign(1, 0);
    for (size_t start = 0, end = 0; start < text.size(); start = end) {
      end = skip_code_points(text, start, 1);
      const std::string_view character = text.substr(start, end - start);
      const bool is_line_end =
          character == "\n" || (character == "\r" && line_marks_ == LineMarks::AtAnyLineEnd);
      const char mark = is_in_word(character)                                   ? 'w'
                        : is_line_end || line_marks_ == LineMarks::BetweenWords ? '\n'
                                                                                : ' ';
      const bool is_within_line_end = line_marks_ == LineMarks::AtAnyLineEnd && character == "\n" &&
                                      start > 0 && text[start - 1] == '\r';
      if (is_within_line_end) marked_.back() = ' ';
      ((marked_ += is_within_line_end ? ' ' : mark) += character) += mark;
      starts_.push_back(marked_.size());
    }
  }

  std::string_view marked() const { return marked_; }

  // Positions of characters, each of which has added two bytes.
  size_t to_plain(const char* at) const {
    const auto offset = static_cast<size_t>(at - marked_.data());
    return offset - 2 * (std::ranges::lower_bound(starts_, offset) - starts_.begin());
  }
  size_t to_marked(size_t plain) const {
    return *std::ranges::partition_point(starts_, [&](const size_t& start) {
      return start - 2 * (&start - starts_.data()) < plain;
    });
  }

 private:
  bool is_in_word(std::string_view character) const {
    if (character.size() > 1) return !has_ascii_words_ && word_.contains(character);
    return std::isalnum(static_cast<unsigned char>(character[0])) != 0 || character[0] == '_';
  }

  bool has_ascii_words_;
  LineMarks line_marks_;
  Regex word_{"\\w"};
  std::string marked_;
  std::vector<size_t> starts_;
};

}  // namespace

struct Regex::Compiled {
  std::unique_ptr<RE2> compile(const std::string& translated) const {
    RE2::Options options(RE2::Quiet);
    options.set_max_mem(kProgramMemory);
    auto program = std::make_unique<RE2>(translated, options);
    if (!program->ok()) fail<ComputeError>("regex error in '{}': {}", pattern, program->error());
    return program;
  }

  // Chooses the compiled program for all the matches in one text.
  void start_on(std::string_view text) {
    program = ascii.get();
    const bool has_line_marks = translation.line_marks != LineMarks::AtLineFeeds;
    if (!has_line_marks && (!translation.differs_beyond_ascii || is_ascii(text))) return;
    if (!unicode) {
      const bool is_marked = has_line_marks || translation.has_word_boundary;
      const std::string translated =
          translate_pattern(pattern, is_marked ? TextForm::Marked : TextForm::Unicode).pattern;
      // A match of a marked text starts at a character, never at the mark after one.
      unicode = compile(is_marked ? "(?s:...)*?(" + translated + ")" : translated);
      if (is_marked) marks.emplace(translation);
    }
    program = unicode.get();
    if (marks) marks->assign(text);
  }

  bool match(std::string_view text, size_t from, std::span<std::string_view> groups) {
    const bool is_marked = marks && program != ascii.get();
    const std::string_view searched = is_marked ? marks->marked() : text;
    pieces.resize(groups.size() + (is_marked && !groups.empty() ? 1 : 0));
    if (!program->Match(searched, is_marked ? marks->to_marked(from) : from, searched.size(),
                        is_marked ? RE2::ANCHOR_START : RE2::UNANCHORED, pieces.data(),
                        static_cast<int>(pieces.size()))) {
      return false;
    }
    for (size_t i = 0; i < groups.size(); ++i) {
      const re2::StringPiece& piece = pieces[is_marked ? i + 1 : i];
      groups[i] = {piece.data(), piece.size()};
      if (!is_marked || piece.data() == nullptr) continue;
      const size_t start = marks->to_plain(piece.data());
      groups[i] = text.substr(start, marks->to_plain(piece.data() + piece.size()) - start);
    }
    return true;
  }

  ClassSequence::Outcome try_sequence(std::string_view text, size_t from,
                                      std::span<std::string_view> groups) {
    if (++searches == kSearchesBeforeSequence) {
      sequence = ClassSequence::parse(ascii->pattern(), [&](std::string_view atom) {
        const std::unique_ptr<RE2> one = compile(std::string(atom));
        std::array<bool, 128> members{};
        for (size_t byte = 0; byte < members.size(); ++byte)
          members[byte] = RE2::FullMatch(std::string(1, static_cast<char>(byte)), *one);
        return members;
      });
    }
    return sequence ? sequence->find(text, from, groups) : ClassSequence::Outcome::Unknown;
  }

  std::string pattern;
  size_t searches = 0;
  std::optional<ClassSequence> sequence;
  PatternLiterals literals;
  std::optional<std::string> whole_literal;  // Then nothing is compiled.
  std::unique_ptr<RE2> ascii;
  Translation translation;  // For ASCII text.
  std::optional<MarkedText> marks;
  std::unique_ptr<RE2> unicode;
  const RE2* program = nullptr;
  std::vector<re2::StringPiece> pieces;
};

Regex::Regex(std::string_view pattern, bool literal) : compiled_(std::make_unique<Compiled>()) {
  Compiled& self = *compiled_;
  self.pattern = pattern;
  self.literals = literal ? PatternLiterals{{self.pattern}, true} : find_pattern_literals(pattern);
  if (literal || (self.literals.complete && pattern.find(".*") == kNone)) {
    self.whole_literal = self.literals.parts.empty() ? "" : self.literals.parts[0];
    return;
  }
  self.translation = translate_pattern(pattern, TextForm::Ascii);
  self.ascii = self.compile(self.translation.pattern);
}

Regex::~Regex() = default;

bool Regex::contains(std::string_view text) const {
  Compiled& self = *compiled_;
  if (self.literals.complete) {
    size_t end = 0;
    for (const std::string& part : self.literals.parts) {
      const size_t start = find_literal(text, part, end);
      if (start == kNone) return false;
      end = start + part.size();
    }
    // A dot does not match a line feed.
    if (self.literals.parts.size() < 2 || text.substr(0, end).find('\n') == kNone) return true;
  }
  if (const auto outcome = self.try_sequence(text, 0, {});
      outcome != ClassSequence::Outcome::Unknown)
    return outcome == ClassSequence::Outcome::Found;
  self.start_on(text);
  return self.match(text, 0, {});
}

bool Regex::find(std::string_view text, size_t from, std::span<std::string_view> groups) const {
  Compiled& self = *compiled_;
  if (self.whole_literal) {
    const size_t start = find_literal(text, *self.whole_literal, from);
    if (start == kNone) return false;
    std::ranges::fill(groups, std::string_view());
    groups[0] = text.substr(start, self.whole_literal->size());
    return true;
  }
  // A later match in the same text keeps the program, so that it is scanned for ASCII only once.
  if (from == 0) self.program = nullptr;
  if (const auto outcome = self.try_sequence(text, from, groups);
      outcome != ClassSequence::Outcome::Unknown)
    return outcome == ClassSequence::Outcome::Found;
  if (self.program == nullptr) self.start_on(text);
  return self.match(text, from, groups);
}

// An empty match right after another match does not count.
bool Regex::find_next(std::string_view text, std::span<std::string_view> groups) const {
  const char* const last_end = groups[0].data() + groups[0].size();
  const auto end = static_cast<size_t>(last_end - text.data());
  if (!groups[0].empty()) {
    if (!find(text, end, groups)) return false;
    if (!groups[0].empty() || groups[0].data() != last_end) return true;
  }
  return end < text.size() && find(text, skip_code_points(text, end, 1), groups);
}

std::vector<std::string> Regex::group_names() const {
  if (!compiled_->ascii) return {};
  std::vector<std::string> names(compiled_->ascii->NumberOfCapturingGroups());
  for (const auto& [group, name] : compiled_->ascii->CapturingGroupNames()) names[group - 1] = name;
  return names;
}

std::string_view Regex::required_literal() const {
  std::string_view longest;
  for (const std::string& part : compiled_->literals.parts) {
    if (part.size() > longest.size()) longest = part;
  }
  return longest;
}

bool Regex::is_literal() const { return compiled_->whole_literal.has_value(); }

void Regex::expand(std::string_view replacement, std::span<const std::string_view> groups,
                   std::string& out) const {
  const auto is_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  for (size_t dollar = 0; (dollar = replacement.find('$')) != kNone;) {
    out += replacement.substr(0, dollar);
    replacement.remove_prefix(dollar + 1);
    std::string_view name(replacement.begin(), std::ranges::find_if_not(replacement, is_name));
    size_t used = name.size();
    if (const size_t close = replacement.find('}');
        replacement.starts_with('{') && close != kNone) {
      name = replacement.substr(1, close - 1);
      used = close + 1;
    }
    if (used == 0) {
      out += '$';
      replacement.remove_prefix(replacement.starts_with('$') ? 1 : 0);
      continue;
    }
    replacement.remove_prefix(used);
    size_t group = kNone;
    if (std::from_chars(name.begin(), name.end(), group).ptr != name.end()) {
      if (!compiled_->ascii) continue;
      const auto& named = compiled_->ascii->NamedCapturingGroups();
      const auto found = named.find(std::string(name));
      group = found == named.end() ? kNone : found->second;
    }
    if (group < groups.size()) out += groups[group];
  }
  out += replacement;
}

}  // namespace frazil
