// Parses dates and times that come without a format, for the file readers and for `str.to_date`,
// `str.to_datetime` and `str.to_time`. time_format.h parses by a given format.
//
// A date has a four-digit year, first or last, and "-", "/" or "." between its parts.
// A time is hours:minutes, then perhaps seconds and their decimals. A datetime is a date, "T" or a
// space, a time, and perhaps "Z" or an offset.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "frazil/base/numbers.h"
#include "frazil/text/digits.h"
#include "frazil/time/calendar.h"

namespace frazil {

// Of the dates that end with their year. If it is unknown, only those with one meaning are read.
enum class DateOrder : uint8_t { Unknown, DayFirst, MonthFirst };

struct TemporalText {
  bool has_date = false;
  bool has_time = false;
  bool has_seconds = false;
  bool has_offset = false;
  // Both are false if the year comes first.
  bool fits_day_first = false;
  bool fits_month_first = false;
  CivilDate date = {1970, 1, 1};  // Day-first, if both fit.
  int64_t nanoseconds = 0;        // Since midnight.
  int32_t offset = 0;             // Seconds east of UTC.

  bool has_year_last() const { return fits_day_first || fits_month_first; }
  bool is_ambiguous() const { return fits_day_first && fits_month_first && date.day != date.month; }
  // Whether it is a valid date in a column of that order, and the days since 1970 that it then
  // means.
  bool fits(DateOrder order) const {
    if (order == DateOrder::Unknown) return !is_ambiguous();
    return !has_year_last() || (order == DateOrder::DayFirst ? fits_day_first : fits_month_first);
  }
  int64_t days(DateOrder order) const {
    const bool swaps = order == DateOrder::MonthFirst && is_ambiguous();
    return days_from_civil(swaps ? CivilDate{date.year, date.day, date.month} : date);
  }
};

// What a column's dates say of their order.
class DateOrderEvidence {
 public:
  void add(const TemporalText& text);
  // Goes by the two numbers that a text starts with, so that an invalid date such as "30/02/2020"
  // counts too. It is cheaper than parsing, and notes nothing of dates that start with their year.
  void add_leading_numbers(std::string_view text);
  void add(const DateOrderEvidence& other) { seen_ |= other.seen_; }

  DateOrder order() const;
  // Whether the order matters to some date, and yet the dates prove neither order or both.
  bool is_inconclusive() const;
  // Whether the dates fit both orders, and differ between them.
  bool is_ambiguous() const;
  // Whether no one order fits them all, year-first being one.
  bool is_mixed() const;

 private:
  uint8_t seen_ = 0;
};

std::optional<TemporalText> parse_temporal(std::string_view text);
// Also takes what Polars takes when it is asked to parse a string: spaces before any field, minutes
// and seconds of one digit, a leap second, and "UTC". Readers do not, since they also decide
// whether a column holds dates at all.
std::optional<TemporalText> parse_temporal_leniently(std::string_view text);

inline constexpr size_t kIsoDateBytes = 10;

// The fast path, for exactly "YYYY-MM-DD". False means only that the text needs parse_temporal().
// It reads ten bytes whatever `size` is.
inline bool parse_iso_date(const char* text, size_t size, int32_t& out) {
  const auto head = load<uint64_t>(text);  // "YYYY-MM-"
  const uint64_t digits = ((head & 0xFFFFFFFF) | ((head >> 8) & 0xFFFF00000000) |
                           (uint64_t{load<uint16_t>(text + 8)} << 48)) ^
                          swar::kZeros;
  if (size != kIsoDateBytes || (head & 0xFF0000FF00000000) != 0x2D00002D00000000 ||
      !swar::are_digits(digits)) {
    return false;
  }
  const uint64_t pairs = digits * 10 + (digits >> 8);
  const uint32_t month = (pairs >> 32) & 0xFF;
  const uint32_t day = (pairs >> 48) & 0xFF;
  const uint32_t year = (pairs & 0xFF) * 100 + ((pairs >> 16) & 0xFF);
  // days_from_civil in 32 bits, an era later so that nothing is negative.
  const uint32_t years = year + 400 - (month <= 2 ? 1 : 0);
  constexpr std::array<uint16_t, 13> kFromMarch = {0,   306, 337, 0,   31,  61, 92,
                                                   122, 153, 184, 214, 245, 275};
  constexpr std::array<uint8_t, 13> kDays = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  if (month > 12 || day - 1 >= kDays[month]) return false;
  out = static_cast<int32_t>(years * 365 + years / 4 - years / 100 + years / 400 +
                             kFromMarch[month] + day - 1 - kDaysPerEra - kDaysFromYearZeroToEpoch);
  return true;
}

}  // namespace frazil
