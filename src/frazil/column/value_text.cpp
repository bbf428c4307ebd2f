#include "frazil/column/value_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "frazil/time/calendar.h"

namespace frazil {
namespace {

void append_padded(std::string& out, uint64_t value, size_t width) {
  char text[20];
  const auto size = static_cast<size_t>(std::to_chars(text, std::end(text), value).ptr - text);
  if (size < width) out.append(width - size, '0');
  out.append(text, size);
}

uint128_t magnitude(int128_t value) {
  return value < 0 ? -static_cast<uint128_t>(value) : static_cast<uint128_t>(value);
}

// Decimal exponents from `least` to `most` are written out, and the others in scientific form.
template <typename T>
void append_shortest(std::string& out, T value, int least, int most) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : (value < 0 ? "-inf" : "inf");
    return;
  }
  if (std::signbit(value)) out += '-';
  char text[32];
  char* end =
      std::to_chars(text, std::end(text), std::abs(value), std::chars_format::scientific).ptr;
  char* mark = std::find(text, end, 'e');
  int exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  if (exponent < least || exponent > most) {
    out.append(text, mark + 2);
    append_padded(out, static_cast<uint64_t>(std::abs(exponent)), 1);
    return;
  }
  const std::string_view digits(text, std::remove(text, mark, '.'));
  if (exponent < 0) {
    out.append("0.").append(static_cast<size_t>(-exponent - 1), '0').append(digits);
  } else if (const auto whole = static_cast<size_t>(exponent) + 1; whole >= digits.size()) {
    out.append(digits).append(whole - digits.size(), '0').append(".0");
  } else {
    out.append(digits.substr(0, whole)).append(".").append(digits.substr(whole));
  }
}

}  // namespace

void append_integer(std::string& out, uint64_t value) { append_padded(out, value, 1); }

void append_integer(std::string& out, int64_t value) {
  char text[20];
  out.append(text, std::to_chars(text, std::end(text), value).ptr);
}

void append_integer(std::string& out, uint128_t value) {
  constexpr uint64_t kNineteenDigits = 10'000'000'000'000'000'000U;
  if (value <= UINT64_MAX) {
    append_padded(out, static_cast<uint64_t>(value), 1);
    return;
  }
  append_integer(out, value / kNineteenDigits);
  append_padded(out, static_cast<uint64_t>(value % kNineteenDigits), 19);
}

void append_integer(std::string& out, int128_t value) {
  if (value < 0) out += '-';
  append_integer(out, magnitude(value));
}

void append_float(std::string& out, double value) { append_shortest(out, value, -5, 15); }
void append_float(std::string& out, float value) { append_shortest(out, value, -6, 12); }

void append_decimal(std::string& out, int128_t value, int scale) {
  if (value < 0) out += '-';
  const size_t start = out.size();
  append_integer(out, magnitude(value));
  if (scale == 0) return;
  const auto decimals = static_cast<size_t>(scale);
  const size_t digits = out.size() - start;
  if (digits <= decimals) out.insert(start, decimals + 1 - digits, '0');
  out.insert(out.size() - decimals, 1, '.');
}

void append_date(std::string& out, int64_t days) {
  const CivilDate date = civil_from_days(days);
  if (date.year < 0 || date.year > 9999) out += date.year < 0 ? '-' : '+';
  append_padded(out, static_cast<uint64_t>(std::abs(date.year)), 4);
  out += '-';
  append_padded(out, static_cast<uint64_t>(date.month), 2);
  out += '-';
  append_padded(out, static_cast<uint64_t>(date.day), 2);
}

int fraction_digits(TimeUnit unit) {
  if (unit == TimeUnit::Microseconds) return 6;
  return unit == TimeUnit::Milliseconds ? 3 : 9;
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

void append_datetime(std::string& out, int64_t value, TimeUnit unit, int digits, int32_t offset) {
  const int64_t per_second = units_per_second(unit);
  const int64_t seconds = floor_divide(value, per_second) + offset;
  append_date(out, floor_divide(seconds, kSecondsPerDay));
  out += ' ';
  append_time(out,
              floor_modulo(seconds, kSecondsPerDay) * kNanosecondsPerSecond +
                  floor_modulo(value, per_second) * (kNanosecondsPerSecond / per_second),
              digits);
}

void append_utc_offset(std::string& out, int32_t seconds) {
  const auto minutes = static_cast<uint64_t>(std::abs(seconds) + 30) / 60;
  out += seconds < 0 ? '-' : '+';
  append_padded(out, minutes / 60, 2);
  out += ':';
  append_padded(out, minutes % 60, 2);
}

void append_duration(std::string& out, int64_t value, TimeUnit unit) {
  static constexpr std::pair<int64_t, const char*> kWholeUnits[] = {
      {kSecondsPerDay, "d"}, {3600, "h"}, {60, "m"}, {1, "s"}};
  static constexpr const char* kFractionUnits[] = {"ms", "µs", "ns"};
  const size_t start = out.size();
  const auto append_part = [&](int64_t count, const char* name) {
    if (out.size() > start) out += ' ';
    append_integer(out, count);
    out += name;
  };
  for (const auto& [seconds, name] : kWholeUnits) {
    const int64_t size = seconds * units_per_second(unit);
    if (value / size != 0) append_part(value / size, name);
    value %= size;
  }
  if (value == 0 && out.size() > start) return;
  auto name = static_cast<size_t>(fraction_digits(unit) / 3 - 1);
  for (; value != 0 && value % 1000 == 0; --name) value /= 1000;
  append_part(value, kFractionUnits[name]);
}

}  // namespace frazil
