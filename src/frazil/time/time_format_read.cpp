// TimeFormat::read: parsing by a given format.
#include <algorithm>
#include <array>
#include <span>

#include "frazil/base/numbers.h"
#include "frazil/time/calendar.h"
#include "frazil/time/calendar_names.h"
#include "frazil/time/field_reader.h"
#include "frazil/time/time_format.h"

namespace frazil {
namespace {

class Reader : public FieldReader {
 public:
  using FieldReader::FieldReader;

  bool read(const TimeFormat::Item& item) {
    switch (item.letter) {
      case 0: return item.flag == '#' ? skip_word(item.text) || skip_word(" ") : literal(item.text);
      case 'Y': return signed_number(Year, 4, 6);
      case 'C': return number(Century, 2, 0, 99);
      case 'y': return number(ShortYear, 2, 0, 99);
      case 'G': return signed_number(IsoYear, 4, 6);
      case 'g': return number(IsoYear, 2, 0, 99) && set(IsoYear, full_year(values_[IsoYear]));
      case 'q': return number(Quarter, 1, 1, 4);
      case 'm': return number(Month, 2, 1, 12);
      case 'b':
      case 'B': return name(Month, kMonthNames, item.letter == 'B');
      case 'd': return number(Day, 2, 1, 31);
      case 'a':
      case 'A': return name(Weekday, kDayNames, item.letter == 'A');
      case 'w': return number(Weekday, 1, 0, 6) && set(Weekday, (values_[Weekday] + 6) % 7 + 1);
      case 'u': return number(Weekday, 1, 1, 7);
      case 'U': return number(SundayWeek, 2, 0, 53);
      case 'W': return number(MondayWeek, 2, 0, 53);
      case 'V': return number(IsoWeek, 2, 1, 53);
      case 'j': return number(Ordinal, 3, 1, 366);
      case 'H': return number(Hour, 2, 0, 23);
      case 'I': return number(Hour, 2, 1, 12) && set(Hour, values_[Hour] % 12);
      case 'p':
      case 'P': return skip_word("am") || (skip_word("pm") && set(Afternoon, 1));
      case 'M': return number(Minute, 2, 0, 59);
      case 'S': return number(Second, 2, 0, 60);
      // chrono takes the digits of a bare %f as a count, and so ".5" as five nanoseconds.
      case 'f':
        return item.flag == 0 || item.count > 0 ? decimals(item.count)
                                                : number(Fraction, 9, 0, INT64_MAX);
      case '.': return !skip_word(".") || decimals(item.count);
      case 's': return signed_number(Timestamp, 15, 15);
      case 'z': return offset(item.flag == '#');
      default: return zone_name();
    }
  }

  bool finish(Moment& out) const {
    out.offset = has(Offset) ? std::optional(static_cast<int32_t>(values_[Offset])) : std::nullopt;
    out.zone_name = zone_name_;
    // No type counts leap seconds, so one stays at the very end of its minute.
    const bool is_leap = get(Second, 0) == 60;
    int64_t seconds = 0;
    if (has(Timestamp)) {
      seconds = values_[Timestamp] + get(Offset, 0);
      out.days = 0;
    } else {
      if (!find_day(out.days) || !agrees_with_parts(out.days)) return false;
      const int64_t hour = get(Hour, 0) + (has(Afternoon) && get(Hour, 0) < 12 ? 12 : 0);
      seconds = hour * 3'600 + get(Minute, 0) * 60 + (is_leap ? 59 : get(Second, 0));
    }
    out.days += floor_divide(seconds, kSecondsPerDay);
    out.nanoseconds = floor_modulo(seconds, kSecondsPerDay) * kNanosecondsPerSecond +
                      (is_leap ? kNanosecondsPerSecond - 1 : get(Fraction, 0));
    return true;
  }

 private:
  // clang-format off
  enum Part : uint8_t {
    Year, Century, ShortYear, IsoYear, Quarter, Month, Day, Weekday, SundayWeek, MondayWeek,
    IsoWeek, Ordinal, Hour, Afternoon, Minute, Second, Fraction, Timestamp, Offset, PartCount,
  };
  // clang-format on

  static int64_t full_year(int64_t two_digits) {
    return two_digits + (two_digits < 70 ? 2000 : 1900);
  }

  bool has(Part part) const { return ((present_ >> part) & 1) != 0; }
  int64_t get(Part part, int64_t fallback) const { return has(part) ? values_[part] : fallback; }
  bool set(Part part, int64_t value) {
    values_[part] = value;
    present_ |= 1U << part;
    return true;
  }

  int64_t calendar_year() const {
    if (has(Year) || !has(ShortYear)) return get(Year, get(IsoYear, 1));
    return has(Century) ? values_[Century] * 100 + values_[ShortYear]
                        : full_year(values_[ShortYear]);
  }

  bool find_day(int64_t& days) const {
    const bool is_week_date = has(IsoYear) && has(IsoWeek) && has(Weekday);
    const int64_t year = is_week_date ? values_[IsoYear] : calendar_year();
    if (std::abs(year) > kMaxParsedYear) return false;
    const auto day_of = [&](int64_t month, int64_t day) {
      return days_from_civil(
          {static_cast<int32_t>(year), static_cast<int32_t>(month), static_cast<int32_t>(day)});
    };
    const bool counts_in_year = has(Ordinal) || has(IsoWeek) || has(SundayWeek) || has(MondayWeek);
    if (!is_week_date && (has(Day) || !counts_in_year)) {
      const int64_t month = get(Month, get(Quarter, 1) * 3 - 2);
      if (!is_valid_date(year, month, get(Day, 1))) return false;
      days = day_of(month, get(Day, 1));
      return !has(Weekday) || values_[Weekday] == iso_weekday(days);
    }
    if (!is_week_date && has(Ordinal)) {
      days = day_of(1, values_[Ordinal]);
    } else if (!has(Weekday)) {
      return false;
    } else if (has(IsoWeek)) {
      days =
          day_of(1, 4) - iso_weekday(day_of(1, 4)) + (values_[IsoWeek] - 1) * 7 + values_[Weekday];
      return iso_year(days) == year;
    } else {
      const int64_t first_weekday = has(SundayWeek) ? 7 : 1;
      const int64_t first =
          day_of(1, 1) + floor_modulo(first_weekday - iso_weekday(day_of(1, 1)), 7);
      days = first + (get(SundayWeek, get(MondayWeek, 0)) - 1) * 7 +
             floor_modulo(values_[Weekday] - first_weekday, 7);
    }
    return civil_from_days(days).year == year;
  }

  // A text may give more parts than its day needs, and they must all be that day's.
  bool agrees_with_parts(int64_t days) const {
    constexpr uint32_t kUnusual = 1U << Century | 1U << Quarter | 1U << Ordinal | 1U << IsoWeek |
                                  1U << SundayWeek | 1U << MondayWeek;
    if ((present_ & kUnusual) == 0) return true;
    const CivilDate date = civil_from_days(days);
    const int32_t ordinal = ordinal_day(days);
    const int32_t weekday = iso_weekday(days);
    const auto is = [&](Part part, int64_t value) { return get(part, value) == value; };
    // Beside an ISO week and without its year, the calendar's year has stood in for that.
    const bool checks_year = (has(Year) || has(ShortYear)) && (has(IsoYear) || !has(IsoWeek));
    return (!checks_year || calendar_year() == date.year) &&
           is(Century, floor_divide(date.year, 100)) && is(Quarter, (date.month + 2) / 3) &&
           is(Month, date.month) && is(Day, date.day) && is(Ordinal, ordinal) &&
           is(Weekday, weekday) && is(IsoWeek, iso_week(days)) &&
           is(SundayWeek, (ordinal + 6 - weekday % 7) / 7) &&
           is(MondayWeek, (ordinal + 7 - weekday) / 7);
  }

  bool literal(std::string_view expected) {
    return std::ranges::all_of(expected, [&](char character) {
      if (is_space(character)) {
        skip_spaces();
        return true;
      }
      return skip(character);
    });
  }

  bool number(Part part, size_t width, int64_t least, int64_t most) {
    skip_spaces();
    int64_t value = 0;
    return digits(width, value) > 0 && value >= least && value <= most && set(part, value);
  }

  bool signed_number(Part part, size_t width, size_t width_after_sign) {
    skip_spaces();
    const bool negative = skip('-');
    const bool has_sign = negative || skip('+');
    int64_t value = 0;
    return digits(has_sign ? width_after_sign : width, value) > 0 &&
           set(part, negative ? -value : value);
  }

  bool name(Part part, std::span<const std::string_view> names, bool may_be_long) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (!skip_word(names[i].substr(0, 3))) continue;
      if (may_be_long) skip_word(names[i].substr(3));
      return set(part, static_cast<int64_t>(i) + 1);
    }
    return false;
  }

  bool decimals(size_t count) {
    int64_t value = 0;
    return fraction(count, value) && set(Fraction, value);
  }

  bool offset(bool is_lenient) {
    skip_spaces();
    int32_t seconds = 0;
    return (is_lenient ? any_offset(seconds) : numeric_offset(true, seconds)) &&
           set(Offset, seconds);
  }

  [[gnu::noinline]] bool zone_name() {
    const auto ends_it = [](char c) {
      return is_space(c) || std::string_view(",;)]").find(c) != std::string_view::npos;
    };
    zone_name_ = {rest().begin(), std::ranges::find_if(rest(), ends_it)};
    advance(zone_name_.size());
    return true;
  }

  std::string_view zone_name_;
  std::array<int64_t, PartCount> values_;
  uint32_t present_ = 0;
};

}  // namespace

void TimeFormat::find_fixed_places() {
  FixedPlaces places;
  places.starts.fill(SIZE_MAX);
  std::string expected;
  std::string digits;
  for (const Item& item : items_) {
    const size_t part = FixedPlaces::kLetters.find(item.letter);
    if (item.letter == '.' && &item == &items_.back()) break;  // A text may lack it.
    if (item.letter == 0) {
      expected += item.text;
    } else if (part != std::string_view::npos && places.starts[part] == SIZE_MAX) {
      places.starts[part] = expected.size();
      expected.append(part == 0 ? 4 : 2, '0');
    } else {
      return;
    }
    digits.resize(expected.size(), item.letter != 0 ? 1 : 0);
  }
  if (expected.size() < 8 || expected.size() > 8 * places.words.size()) return;
  places.size = expected.size();
  for (size_t i = 0; i < places.words.size(); ++i) {
    const size_t start = std::min(8 * i, places.size - 8);
    places.words[i] = {start, load<uint64_t>(&expected[start]), load<uint64_t>(&digits[start])};
  }
  fixed_ = places;
}

// False for any doubt, which the general reader then settles.
bool TimeFormat::read_at_fixed_places(std::string_view text, Moment& out) const {
  uint64_t flaws = 0;
  for (const auto& [start, expected, digits] : fixed_.words) {
    const uint64_t differences = load<uint64_t>(&text[start]) ^ expected;
    flaws |= (differences | (differences + 6 * digits)) & ~(15 * digits);
  }
  const auto pair_at = [&](size_t start) {
    return (text[start] - '0') * 10 + (text[start + 1] - '0');
  };
  const auto part = [&](size_t number, int otherwise) {
    return fixed_.starts[number] == SIZE_MAX ? otherwise : pair_at(fixed_.starts[number]);
  };
  const int year =
      fixed_.starts[0] == SIZE_MAX ? 1 : part(0, 0) * 100 + pair_at(fixed_.starts[0] + 2);
  const CivilDate date{year, part(1, 1), part(2, 1)};
  if (flaws != 0 || !is_valid_date(date.year, date.month, date.day) || part(3, 0) > 23 ||
      part(4, 0) > 59 || part(5, 0) > 59)
    return false;
  out = {days_from_civil(date),
         (part(3, 0) * 3'600 + part(4, 0) * 60 + part(5, 0)) * kNanosecondsPerSecond};
  return true;
}

// With a call for each item, parsing took 1.4 times as long.
[[gnu::flatten]] bool TimeFormat::read(std::string_view& text, Moment& out) const {
  if (fixed_.size > 0 && text.size() == fixed_.size && read_at_fixed_places(text, out)) {
    text.remove_prefix(text.size());
    return true;
  }
  Reader reader(text);
  if (!std::ranges::all_of(items_, [&](const Item& item) { return reader.read(item); }))
    return false;
  text = reader.rest();
  return reader.finish(out);
}

}  // namespace frazil
