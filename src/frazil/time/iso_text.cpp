#include "frazil/time/iso_text.h"

#include <cstdlib>

#include "frazil/base/numbers.h"
#include "frazil/text/digits.h"
#include "frazil/text/number_text.h"
#include "frazil/time/calendar.h"

namespace frazil {
namespace {

[[gnu::noinline]] char* write_any_date(char* out, int64_t days) {
  const CivilDate date = civil_from_days(days);
  std::string text;
  if (date.year < 0 || date.year > 9999) text += date.year < 0 ? '-' : '+';
  append_padded(text, static_cast<uint64_t>(std::abs(date.year)), 4);
  append_padded(text += '-', static_cast<uint64_t>(date.month), 2);
  append_padded(text += '-', static_cast<uint64_t>(date.day), 2);
  return out + text.copy(out, kMaxNumberBytes);
}

}  // namespace

char* write_date(char* out, int64_t days) {
  if (days < days_from_civil({1, 1, 1}) || days > days_from_civil({9999, 12, 31})) {
    return write_any_date(out, days);
  }
  const CivilDate date =
      civil_from_day_number(static_cast<uint32_t>(days + kDaysFromYearZeroToEpoch));
  const uint64_t digits =
      swar::spread_digits(date.year * 10'000 + date.month * 100 + date.day) | swar::kZeros;
  store(out, (digits & 0xFFFFFFFF) | (digits & 0xFFFF00000000) << 8 | 0x2D00002D00000000);
  store(out + 8, static_cast<uint16_t>(digits >> 48));
  return out + 10;
}

void append_date(std::string& out, int64_t days) {
  char text[kMaxNumberBytes];
  out.append(text, static_cast<size_t>(write_date(text, days) - text));
}

void append_time(std::string& out, int64_t nanoseconds, int digits) {
  const auto seconds = static_cast<uint64_t>(floor_divide(nanoseconds, kNanosecondsPerSecond));
  append_padded(out, seconds / 3600, 2);
  out += ':';
  append_padded(out, seconds / 60 % 60, 2);
  out += ':';
  append_padded(out, seconds % 60, 2);
  auto fraction = static_cast<uint64_t>(floor_modulo(nanoseconds, kNanosecondsPerSecond));
  int kept = 9;
  if (digits == kShortestFraction) {
    for (; kept > 0 && fraction % 1000 == 0; kept -= 3) fraction /= 1000;
  } else {
    for (; kept > digits; --kept) fraction /= 10;
  }
  if (kept == 0) return;
  out += '.';
  append_padded(out, fraction, static_cast<size_t>(kept));
}

void append_utc_offset(std::string& out, int32_t seconds) {
  const auto minutes = static_cast<uint64_t>(std::abs(seconds) + 30) / 60;
  out += seconds < 0 ? '-' : '+';
  append_padded(out, minutes / 60, 2);
  out += ':';
  append_padded(out, minutes % 60, 2);
}

}  // namespace frazil
