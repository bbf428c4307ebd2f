// A time zone's clocks, for loops over the rows of a Datetime column.
#pragma once

#include <optional>

#include "frazil/base/numbers.h"
#include "frazil/column/data_type.h"
#include "frazil/time/calendar.h"
#include "frazil/time/time_zone.h"

namespace frazil {

// Remembers the last offset, since neighbouring rows mostly share it. Not thread-safe.
class ZoneClock {
 public:
  explicit ZoneClock(const DataType& datetime)
      : zone_(TimeZone::named(datetime.time_zone())),
        per_second_(units_per_second(datetime.time_unit())) {}

  const TimeZone& zone() const { return zone_; }
  int64_t per_second() const { return per_second_; }

  // Seconds east of UTC.
  int32_t offset_at(int64_t ticks) {
    const int64_t instant = floor_divide(ticks, per_second_);
    if (!period_.contains(instant)) period_ = zone_.period_at(instant);
    return period_.offset;
  }

  // For files, whose offsets have no seconds. The time written beside it must be shifted by the
  // same amount, or it would name another instant.
  int32_t offset_in_whole_minutes_at(int64_t ticks) {
    const int32_t offset = offset_at(ticks);
    return (offset + (offset < 0 ? -30 : 30)) / 60 * 60;
  }

  // The same moment on the zone's clocks. Saturates at the ends of the range.
  int64_t to_local(int64_t ticks) {
    int64_t local = 0;
    if (!__builtin_add_overflow(ticks, offset_at(ticks) * per_second_, &local)) return local;
    return ticks < 0 ? INT64_MIN : INT64_MAX;
  }

  // As TimeZone::to_utc.
  TimeZone::Instants instants_of(int64_t local_seconds) {
    // No change of the clocks is as large as this.
    constexpr int64_t kMargin = 2 * kSecondsPerDay;
    const int64_t guess = local_seconds - period_.offset;
    if (period_.contains(guess - kMargin) && period_.contains(guess + kMargin)) {
      return {TimeZone::Instants::Kind::Unique, guess, guess, guess};
    }
    const TimeZone::Instants found = zone_.to_utc(local_seconds);
    if (!period_.contains(found.earliest)) period_ = zone_.period_at(found.earliest);
    return found;
  }

 private:
  TimeZone zone_;
  int64_t per_second_;
  TimeZone::Period period_;
};

}  // namespace frazil
