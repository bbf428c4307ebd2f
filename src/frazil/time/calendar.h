// The proleptic Gregorian calendar, over days since 1970-01-01. Year 0 exists.
#pragma once

#include <cstdint>

namespace frazil {

inline constexpr int64_t kSecondsPerDay = 86'400;
inline constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;
inline constexpr int64_t kNanosecondsPerDay = kSecondsPerDay * kNanosecondsPerSecond;

// Both round towards negative infinity, as instants before 1970 need. `divisor` is positive.
constexpr int64_t floor_divide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}
constexpr int64_t floor_modulo(int64_t value, int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

struct CivilDate {
  int32_t year;
  int32_t month;  // 1 to 12
  int32_t day;    // 1 to 31

  bool operator==(const CivilDate&) const = default;
};

constexpr bool is_leap_year(int64_t year) {
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

constexpr int32_t days_in_month(int64_t year, int32_t month) {
  if (month == 2) return is_leap_year(year) ? 29 : 28;
  return 30 + ((month + month / 8) & 1);
}

constexpr bool is_valid_date(int64_t year, int64_t month, int64_t day) {
  return month >= 1 && month <= 12 && day >= 1 &&
         day <= days_in_month(year, static_cast<int32_t>(month));
}

// The conversions count years from 1 March, which puts the leap day last, and work in eras of 400
// years, which all have the same length.
inline constexpr int64_t kDaysPerEra = 146'097;
inline constexpr int64_t kDaysFromYearZeroToEpoch = 719'468;

constexpr int64_t days_from_civil(CivilDate date) {
  const int64_t year = int64_t{date.year} - (date.month <= 2 ? 1 : 0);
  const int64_t year_of_era = floor_modulo(year, 400);
  const int64_t day_of_year = (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
  return floor_divide(year, 400) * kDaysPerEra + year_of_era * 365 + year_of_era / 4 -
         year_of_era / 100 + day_of_year - kDaysFromYearZeroToEpoch;
}

// For days from 1 March of year 0, up to 2^30. All in 32 bits and free of branches, to vectorise.
constexpr CivilDate civil_from_day_number(uint32_t day_number) {
  const uint32_t quarter_days = 4 * day_number + 3;
  const uint32_t century = quarter_days / kDaysPerEra;
  const uint32_t in_century = (quarter_days - century * static_cast<uint32_t>(kDaysPerEra)) | 3;
  const uint32_t day_of_year = in_century % 1461 / 4;
  const uint32_t month_from_march = (5 * day_of_year + 2) / 153;
  const bool next_year = month_from_march >= 10;
  return {static_cast<int32_t>(100 * century + in_century / 1461 + (next_year ? 1 : 0)),
          static_cast<int32_t>(next_year ? month_from_march - 9 : month_from_march + 3),
          static_cast<int32_t>(day_of_year - (153 * month_from_march + 2) / 5 + 1)};
}

// For any Date, and for the day of any Datetime.
constexpr CivilDate civil_from_days(int64_t days) {
  const int64_t day_number = days + kDaysFromYearZeroToEpoch;
  CivilDate date =
      civil_from_day_number(static_cast<uint32_t>(floor_modulo(day_number, kDaysPerEra)));
  date.year += static_cast<int32_t>(floor_divide(day_number, kDaysPerEra) * 400);
  return date;
}

// Monday is 1 and Sunday is 7.
constexpr int32_t iso_weekday(int64_t days) {
  return static_cast<int32_t>(floor_modulo(days + 3, 7)) + 1;
}

// 1 January is day 1.
constexpr int32_t ordinal_day(int64_t days) {
  return static_cast<int32_t>(days - days_from_civil({civil_from_days(days).year, 1, 1})) + 1;
}

// An ISO 8601 week belongs to the year of its Thursday.
constexpr int32_t iso_year(int64_t days) {
  return civil_from_days(days + 4 - iso_weekday(days)).year;
}
constexpr int32_t iso_week(int64_t days) {
  return (ordinal_day(days + 4 - iso_weekday(days)) + 6) / 7;
}

static_assert(days_from_civil({1970, 1, 1}) == 0 && days_from_civil({2000, 3, 1}) == 11'017);
static_assert(civil_from_days(11'016) == CivilDate{2000, 2, 29});
static_assert(civil_from_days(days_from_civil({-4713, 11, 24})) == CivilDate{-4713, 11, 24});

}  // namespace frazil
