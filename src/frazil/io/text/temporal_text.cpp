#include "frazil/io/text/temporal_text.h"

#include "frazil/base/numbers.h"

namespace frazil {
namespace {

// Years beyond this are outside the range of a Date.
constexpr int32_t kMaxYear = 5'000'000;

enum Seen : uint8_t {
  kYearFirst = 1,
  kYearLast = 2,
  kOnlyDayFirst = 4,
  kOnlyMonthFirst = 8,
  kAmbiguous = 16
};

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }
  char peek() const { return rest_.empty() ? '\0' : rest_[0]; }
  bool skip(char character) {
    const bool found = rest_.starts_with(character);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  // Takes up to `most` digits, and returns how many.
  size_t digits(size_t most, int32_t& value) {
    size_t count = 0;
    for (value = 0; count < most && peek() >= '0' && peek() <= '9'; ++count) {
      value = value * 10 + (peek() - '0');
      rest_.remove_prefix(1);
    }
    return count;
  }

 private:
  std::string_view rest_;
};

bool take_date(Cursor& cursor, TemporalText& out) {
  const bool is_negative = cursor.skip('-');
  const bool has_sign = is_negative || cursor.skip('+');
  CivilDate& date = out.date;
  const size_t first_digits = cursor.digits(has_sign ? 7 : 4, date.year);
  const char mark = cursor.peek();
  if (first_digits == 0 || (mark != '-' && mark != '/' && mark != '.')) return false;
  cursor.skip(mark);
  if (cursor.digits(2, date.month) == 0 || !cursor.skip(mark)) return false;
  if (first_digits <= 2 && !has_sign) {
    date.day = date.year;
    if (cursor.digits(4, date.year) != 4) return false;
    out.fits_day_first = is_valid_date(date.year, date.month, date.day);
    out.fits_month_first = is_valid_date(date.year, date.day, date.month);
    if (!out.fits_day_first) std::swap(date.day, date.month);
    return out.fits_day_first || out.fits_month_first;
  }
  if (first_digits < 4 || cursor.digits(2, date.day) == 0 || date.year > kMaxYear) return false;
  if (is_negative) date.year = -date.year;
  return is_valid_date(date.year, date.month, date.day);
}

// After a date, the colons may be left out.
bool take_time(Cursor& cursor, TemporalText& out) {
  int32_t hour = 0;
  int32_t minute = 0;
  int32_t second = 0;
  int32_t fraction = 0;
  if (cursor.digits(2, hour) == 0) return false;
  const bool has_colons = cursor.skip(':');
  if ((!has_colons && !out.has_date) || cursor.digits(2, minute) != 2) return false;
  if (!has_colons || cursor.skip(':')) {
    const size_t count = cursor.digits(2, second);
    if (count != 2 && (has_colons || count != 0)) return false;
    if (count == 2 && cursor.skip('.')) {
      size_t decimals = cursor.digits(9, fraction);
      if (decimals == 0) return false;
      for (; decimals < 9; ++decimals) fraction *= 10;
      for (int32_t ignored = 0; cursor.digits(1, ignored) > 0;) continue;
    }
  }
  out.nanoseconds = ((hour * 60 + minute) * 60 + second) * kNanosecondsPerSecond + fraction;
  return hour < 24 && minute < 60 && second < 60;
}

bool take_offset(Cursor& cursor, TemporalText& out) {
  if (cursor.skip('Z')) return true;
  const bool is_west = cursor.skip('-');
  int32_t hours = 0;
  int32_t minutes = 0;
  if ((!is_west && !cursor.skip('+')) || cursor.digits(2, hours) != 2) return false;
  if ((cursor.skip(':') || !cursor.at_end()) && cursor.digits(2, minutes) != 2) return false;
  out.offset = (hours * 60 + minutes) * (is_west ? -60 : 60);
  return hours < 24 && minutes < 60;
}

}  // namespace

std::optional<TemporalText> parse_temporal(std::string_view text) {
  Cursor cursor(text);
  TemporalText out;
  out.has_date = text.size() < 3 || (text[1] != ':' && text[2] != ':');
  if (out.has_date && !take_date(cursor, out)) return std::nullopt;
  out.has_time = !out.has_date || cursor.skip('T') || cursor.skip(' ');
  if (out.has_time && !take_time(cursor, out)) return std::nullopt;
  out.has_offset = out.has_date && out.has_time && !cursor.at_end();
  if (out.has_offset && !take_offset(cursor, out)) return std::nullopt;
  return cursor.at_end() ? std::optional(out) : std::nullopt;
}

std::optional<int64_t> temporal_value(const TemporalText& text, const DataType& type,
                                      DateOrder order) {
  if (text.has_date == (type.id() == TypeId::Time)) return std::nullopt;
  if (type.id() == TypeId::Time) return text.nanoseconds;
  CivilDate date = text.date;
  if (text.is_ambiguous()) {
    if (order == DateOrder::Unknown) return std::nullopt;
    if (order == DateOrder::MonthFirst) std::swap(date.day, date.month);
  } else if (text.fits_day_first != text.fits_month_first &&
             order == (text.fits_day_first ? DateOrder::MonthFirst : DateOrder::DayFirst)) {
    return std::nullopt;
  }
  const int64_t days = days_from_civil(date);
  if (type.id() == TypeId::Date) return text.has_time ? std::nullopt : std::optional(days);
  const int64_t per_second = units_per_second(type.time_unit());
  const int128_t ticks = int128_t{days * kSecondsPerDay - text.offset} * per_second +
                         text.nanoseconds / (kNanosecondsPerSecond / per_second);
  if (ticks < INT64_MIN || ticks > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(ticks);
}

bool is_finer_than(const TemporalText& text, const DataType& type) {
  return type.id() == TypeId::Datetime &&
         text.nanoseconds % (kNanosecondsPerSecond / units_per_second(type.time_unit())) != 0;
}

std::string date_order_cure(std::string_view text) {
  const std::optional<TemporalText> parsed = parse_temporal(text);
  if (!parsed || !parsed->is_ambiguous()) return {};
  return "it could be day-first or month-first, and the other dates do not tell; read the column "
         "as String, and give str.to_date or str.to_datetime a format";
}

void DateOrderEvidence::add(const TemporalText& text) {
  if (!text.has_date) return;
  seen_ |= text.fits_day_first || text.fits_month_first ? kYearLast : kYearFirst;
  if (text.is_ambiguous()) seen_ |= kAmbiguous;
  if (text.fits_day_first != text.fits_month_first) {
    seen_ |= text.fits_day_first ? kOnlyDayFirst : kOnlyMonthFirst;
  }
}

DateOrder DateOrderEvidence::order() const {
  switch (seen_ & (kOnlyDayFirst | kOnlyMonthFirst)) {
    case kOnlyDayFirst: return DateOrder::DayFirst;
    case kOnlyMonthFirst: return DateOrder::MonthFirst;
    default: return DateOrder::Unknown;
  }
}

bool DateOrderEvidence::is_ambiguous() const { return seen_ == (kYearLast | kAmbiguous); }

bool DateOrderEvidence::is_mixed() const {
  const auto has_both = [&](int both) { return (seen_ & both) == both; };
  return has_both(kYearFirst | kYearLast) || has_both(kOnlyDayFirst | kOnlyMonthFirst);
}

}  // namespace frazil
