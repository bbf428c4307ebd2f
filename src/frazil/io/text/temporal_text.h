// Dates and times as files spell them.
//
// A date is year-month-day or day-month-year, with a four-digit year and "-", "/" or "." between.
// A time is hours:minutes, then perhaps seconds and their decimals. A datetime is a date, "T" or a
// space, a time, and perhaps "Z" or an offset.
#pragma once

#include <optional>
#include <string_view>

#include "frazil/base/calendar.h"
#include "frazil/column/data_type.h"

namespace frazil {

struct TemporalText {
  bool has_date = false;
  bool has_time = false;
  bool has_offset = false;
  bool is_day_first = false;
  CivilDate date = {1970, 1, 1};
  int64_t nanoseconds = 0;  // Since midnight.
  int32_t offset = 0;       // Seconds east of UTC.
};

std::optional<TemporalText> parse_temporal(std::string_view text);

// The stored value of a Date, Time or Datetime; none if the text is not one. A datetime without an
// offset is in UTC.
std::optional<int64_t> parse_temporal_as(std::string_view text, const DataType& type);

}  // namespace frazil
