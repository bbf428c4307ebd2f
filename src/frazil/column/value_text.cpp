#include "frazil/column/value_text.h"

#include <utility>

#include "frazil/time/calendar.h"

namespace frazil {

int fraction_digits(TimeUnit unit) {
  if (unit == TimeUnit::Microseconds) return 6;
  return unit == TimeUnit::Milliseconds ? 3 : 9;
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
