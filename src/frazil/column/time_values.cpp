#include "frazil/column/time_values.h"

#include <utility>

#include "frazil/base/check.h"
#include "frazil/base/numbers.h"
#include "frazil/time/calendar.h"

namespace frazil {

int64_t rescale_ticks(int64_t count, int64_t from, int64_t to) {
  if (from == to) return count;
  const int128_t nanoseconds = int128_t{count} * from;
  if (nanoseconds % to != 0) {
    fail<ComputeError>(
        "a time is finer than the C++ type that it is read as; use a finer one, or `dt().truncate` "
        "first");
  }
  const int128_t ticks = nanoseconds / to;
  if (ticks != static_cast<int64_t>(ticks)) fail<ComputeError>("a time does not fit in 64 bits");
  return static_cast<int64_t>(ticks);
}

int64_t nanoseconds_in_tick(const DataType& type) {
  if (type == Date) return kNanosecondsPerDay;
  return type == Time ? 1 : kNanosecondsPerSecond / units_per_second(type.time_unit());
}

int64_t checked_ticks(int64_t ticks, const DataType& type) {
  if ((type == Date && !std::in_range<int32_t>(ticks)) ||
      (type == Time && (ticks < 0 || ticks >= kNanosecondsPerDay))) {
    fail<ComputeError>("the value is out of the range of {}", type.to_string());
  }
  return ticks;
}

}  // namespace frazil
