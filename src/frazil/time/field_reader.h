// Reads the fields that dates and times are made of: numbers, fractions of a second and UTC
// offsets. Both ways of parsing are built on it: by a given format (time_format.h), and without one
// (date_parser.h). For source files only.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "frazil/base/ascii.h"

namespace frazil {

// Polars refuses text with a year beyond this, in either direction.
inline constexpr int64_t kMaxParsedYear = 262'142;

// Each method consumes what it reads from the front of the text.
class FieldReader {
 public:
  explicit FieldReader(std::string_view text) : rest_(text) {}

  static bool is_digit(char character) { return character >= '0' && character <= '9'; }
  static bool is_space(char character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
  }

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }
  char peek() const { return rest_.empty() ? '\0' : rest_[0]; }
  void advance(size_t count) { rest_.remove_prefix(count); }

  bool skip(char character) {
    const bool found = rest_.starts_with(character);
    if (found) advance(1);
    return found;
  }

  void skip_spaces() {
    while (is_space(peek())) advance(1);
  }

  // Ignores the case of letters.
  bool skip_word(std::string_view word) {
    if (!std::ranges::equal(rest_.substr(0, word.size()), word, {}, ascii_lower_letter,
                            ascii_lower_letter))
      return false;
    advance(word.size());
    return true;
  }

  // Reads up to `most` digits, and returns how many.
  template <typename T>
  size_t digits(size_t most, T& out) {
    T value = 0;
    size_t count = 0;
    for (; count < most && count < rest_.size() && is_digit(rest_[count]); ++count) {
      value = value * 10 + (rest_[count] - '0');
    }
    advance(count);
    out = value;
    return count;
  }

  // The decimals of a second: exactly `count`, or for zero any number of them, of which the first
  // nine are kept.
  bool fraction(size_t count, int64_t& nanoseconds) {
    const size_t found = digits(count == 0 ? 9 : count, nanoseconds);
    for (size_t i = found; i < 9; ++i) nanoseconds *= 10;
    while (count == 0 && is_digit(peek())) advance(1);
    return found >= std::max<size_t>(count, 1);
  }

  // "+05:30" or "-0530", and unless `needs_minutes` also "+05", as seconds east of UTC.
  bool numeric_offset(bool needs_minutes, int32_t& seconds) {
    const bool is_west = skip('-');
    int32_t hours = 0;
    int32_t minutes = 0;
    if ((!is_west && !skip('+')) || digits(2, hours) != 2) return false;
    skip(':');
    const size_t found = digits(2, minutes);
    seconds = (hours * 60 + minutes) * (is_west ? -60 : 60);
    return (found == 2 || (found == 0 && !needs_minutes)) && hours < 24 && minutes < 60;
  }

  // As `%#z` reads it: after any spaces, "Z" or "UTC" in either case, or any numeric offset.
  bool any_offset(int32_t& seconds) {
    skip_spaces();
    seconds = 0;
    return skip_word("z") || skip_word("utc") || numeric_offset(false, seconds);
  }

 private:
  std::string_view rest_;
};

}  // namespace frazil
