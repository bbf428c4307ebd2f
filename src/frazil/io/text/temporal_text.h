// Dates and times as files spell them.
//
// A date has a four-digit year, first or last, and "-", "/" or "." between its parts.
// A time is hours:minutes, then perhaps seconds and their decimals. A datetime is a date, "T" or a
// space, a time, and perhaps "Z" or an offset.
#pragma once

#include <optional>
#include <string_view>

#include "frazil/column/data_type.h"
#include "frazil/time/calendar.h"

namespace frazil {

// Of the dates that end with their year. If it is unknown, only those with one meaning are read.
enum class DateOrder : uint8_t { Unknown, DayFirst, MonthFirst };

struct TemporalText {
  bool has_date = false;
  bool has_time = false;
  bool has_offset = false;
  // Both are false if the year comes first.
  bool fits_day_first = false;
  bool fits_month_first = false;
  CivilDate date = {1970, 1, 1};  // Day-first, if both fit.
  int64_t nanoseconds = 0;        // Since midnight.
  int32_t offset = 0;             // Seconds east of UTC.

  bool is_ambiguous() const { return fits_day_first && fits_month_first && date.day != date.month; }
};

// What a column's dates say of their order.
class DateOrderEvidence {
 public:
  void add(const TemporalText& text);
  void add(const DateOrderEvidence& other) { seen_ |= other.seen_; }

  DateOrder order() const;
  // Whether the dates fit both orders, and differ between them.
  bool is_ambiguous() const;
  // Whether no one order fits them all, year-first being one.
  bool is_mixed() const;

 private:
  uint8_t seen_ = 0;
};

std::optional<TemporalText> parse_temporal(std::string_view text);

// The stored value of a Date, Time or Datetime; none if the text is not one. A datetime without an
// offset is in UTC, and decimals beyond its unit are dropped.
std::optional<int64_t> temporal_value(const TemporalText& text, const DataType& type,
                                      DateOrder order);
bool is_finer_than(const TemporalText& text, const DataType& type);

// Advice for a text that failed as a date only for its order; empty for any other.
std::string date_order_cure(std::string_view text);

}  // namespace frazil
