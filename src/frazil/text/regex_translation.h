// From Polars' syntax for regular expressions, which is that of Rust's regex crate, to RE2's. A
// pattern means the same in both, or is refused.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace frazil {

// The texts that a translation is for.
enum class TextForm : uint8_t {
  // \d, \s and \w stay ASCII, which gives the same matches with a far smaller program.
  Ascii,
  Unicode,
  // Each character stands between two marks, which RE2's assertions see in its place. Those of a
  // word's characters are letters, so RE2's boundaries, which know only ASCII, fall where Unicode's
  // do. Those that are line feeds make RE2's `^` and `$` match.
  Marked,
};

// Where the marks are line feeds.
enum class LineMarks : uint8_t {
  AtLineFeeds,
  AtAnyLineEnd,  // For the flag R: also at "\r", but not within "\r\n".
  BetweenWords,  // For `\<` and the like, which become RE2's `^` and `$`.
};

struct Translation {
  std::string pattern;
  bool differs_beyond_ascii = false;  // Then other text needs the Unicode or the Marked form.
  bool has_word_boundary = false;     // Then it needs the latter.
  bool has_ascii_words = false;
  LineMarks line_marks = LineMarks::AtLineFeeds;  // With others, all text needs the Marked form.
};

// Throws ComputeError.
Translation translate_pattern(std::string_view pattern, TextForm form);

}  // namespace frazil
