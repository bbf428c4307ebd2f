#include "frazil/time/date_parser.h"

#include <algorithm>
#include <utility>

#include "frazil/time/field_reader.h"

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

template <bool kLenient>
class TemporalParser {
 public:
  explicit TemporalParser(std::string_view text) : reader_(text) {}

  std::optional<TemporalText> parse() {
    skip_padding();
    const std::string_view text = reader_.rest();
    out_.has_date = text.size() < 3 || (text[1] != ':' && text[2] != ':');
    if (out_.has_date && !take_date()) return std::nullopt;
    out_.has_time =
        !out_.has_date || reader_.skip('T') || reader_.skip(' ') || (kLenient && !reader_.at_end());
    if (out_.has_time && !take_time()) return std::nullopt;
    out_.has_offset = out_.has_date && out_.has_time && !reader_.at_end();
    if (out_.has_offset && !take_offset()) return std::nullopt;
    return reader_.at_end() ? std::optional(out_) : std::nullopt;
  }

 private:
  void skip_padding() {
    if (kLenient) reader_.skip_spaces();
  }

  // A month, day or hour.
  bool take_field(int32_t& value) {
    skip_padding();
    return reader_.digits(2, value) > 0;
  }

  bool take_minute_or_second(int32_t& value) {
    return kLenient ? take_field(value) : reader_.digits(2, value) == 2;
  }

  bool is_number_next() const {
    FieldReader ahead = reader_;
    if (kLenient) ahead.skip_spaces();
    return FieldReader::is_digit(ahead.peek());
  }

  bool take_date() {
    const bool is_negative = reader_.skip('-');
    const bool has_sign = is_negative || reader_.skip('+');
    CivilDate& date = out_.date;
    const size_t first_digits = reader_.digits(has_sign ? 7 : 4, date.year);
    const char mark = reader_.peek();
    if (first_digits == 0 || (mark != '-' && mark != '/' && mark != '.')) return false;
    reader_.skip(mark);
    if (!take_field(date.month) || !reader_.skip(mark)) return false;
    if (first_digits <= 2 && !has_sign) {
      date.day = date.year;
      const size_t most_digits = kLenient && reader_.skip('+') ? 6 : 4;
      if (reader_.digits(most_digits, date.year) < 4 || date.year > kMaxParsedYear) return false;
      out_.fits_day_first = is_valid_date(date.year, date.month, date.day);
      out_.fits_month_first = is_valid_date(date.year, date.day, date.month);
      if (!out_.fits_day_first) std::swap(date.day, date.month);
      return out_.has_year_last();
    }
    if (first_digits < 4 || !take_field(date.day)) return false;
    if (date.year > (kLenient ? kMaxParsedYear : kMaxYear)) return false;
    if (is_negative) date.year = -date.year;
    return is_valid_date(date.year, date.month, date.day);
  }

  // After a date, the colons may be left out.
  bool take_time() {
    int32_t hour = 0;
    int32_t minute = 0;
    int32_t second = 0;
    int64_t fraction = 0;
    if (!take_field(hour)) return false;
    const bool has_colons = reader_.skip(':');
    if ((!has_colons && !out_.has_date) || !take_minute_or_second(minute)) return false;
    out_.has_seconds = has_colons ? reader_.skip(':') : is_number_next();
    if (out_.has_seconds) {
      if (!take_minute_or_second(second)) return false;
      if (reader_.skip('.') && !reader_.fraction(0, fraction)) return false;
    }
    // No type counts leap seconds, so one stays at the very end of its minute.
    if (kLenient && second == 60) {
      second = 59;
      fraction = kNanosecondsPerSecond - 1;
    }
    out_.nanoseconds = ((hour * 60 + minute) * 60 + second) * kNanosecondsPerSecond + fraction;
    return hour < 24 && minute < 60 && second < 60;
  }

  bool take_offset() {
    if (kLenient) return reader_.any_offset(out_.offset);
    if (reader_.rest().ends_with(':')) return false;
    return reader_.skip('Z') || reader_.numeric_offset(false, out_.offset);
  }

  FieldReader reader_;
  TemporalText out_;
};

}  // namespace

[[gnu::flatten]] std::optional<TemporalText> parse_temporal(std::string_view text) {
  return TemporalParser<false>(text).parse();
}

[[gnu::flatten]] std::optional<TemporalText> parse_temporal_leniently(std::string_view text) {
  return TemporalParser<true>(text).parse();
}

void DateOrderEvidence::add(const TemporalText& text) {
  if (!text.has_date) return;
  seen_ |= text.has_year_last() ? kYearLast : kYearFirst;
  if (text.is_ambiguous()) seen_ |= kAmbiguous;
  if (text.fits_day_first != text.fits_month_first) {
    seen_ |= text.fits_day_first ? kOnlyDayFirst : kOnlyMonthFirst;
  }
}

void DateOrderEvidence::add_leading_numbers(std::string_view text) {
  FieldReader reader(text);
  int32_t first = 0;
  int32_t second = 0;
  reader.skip_spaces();
  reader.digits(2, first);
  if (!reader.skip('-') && !reader.skip('/') && !reader.skip('.')) return;
  reader.digits(9, second);
  const auto [low, high] = std::minmax(first, second);
  if (low == 0 || low > 12 || high > 31 || low == high) return;
  seen_ |= kYearLast | (high <= 12 ? kAmbiguous : (first > 12 ? kOnlyDayFirst : kOnlyMonthFirst));
}

DateOrder DateOrderEvidence::order() const {
  switch (seen_ & (kOnlyDayFirst | kOnlyMonthFirst)) {
    case kOnlyDayFirst: return DateOrder::DayFirst;
    case kOnlyMonthFirst: return DateOrder::MonthFirst;
    default: return DateOrder::Unknown;
  }
}

bool DateOrderEvidence::is_inconclusive() const {
  return order() == DateOrder::Unknown && (seen_ & (kAmbiguous | kOnlyDayFirst)) != 0;
}

bool DateOrderEvidence::is_ambiguous() const { return seen_ == (kYearLast | kAmbiguous); }

bool DateOrderEvidence::is_mixed() const {
  const auto has_both = [&](int both) { return (seen_ & both) == both; };
  return has_both(kYearFirst | kYearLast) || has_both(kOnlyDayFirst | kOnlyMonthFirst);
}

}  // namespace frazil
