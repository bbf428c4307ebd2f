// A time zone's clocks, for loops over the rows of a Datetime column.
#pragma once

#include <optional>

#include "frazil/base/numbers.h"
#include "frazil/column/data_type.h"
#include "frazil/time/calendar.h"
#include "frazil/time/time_zone.h"

namespace frazil {

// Not thread-safe.
class ZoneClock {
 public:
  explicit ZoneClock(const DataType& datetime)
      : zone_(TimeZone::named(datetime.time_zone())),
        per_second_(units_per_second(datetime.time_unit())) {}

  const TimeZone& zone() const { return zone_; }
  int64_t per_second() const { return per_second_; }

  // Seconds east of UTC.
  int32_t offset_at(int64_t ticks) { return period_at(seconds_of(ticks)).offset; }

  // By constants, which take a fraction of a division's time.
  int64_t seconds_of(int64_t ticks) const {
    if (per_second_ == 1'000'000) return floor_divide(ticks, int64_t{1'000'000});
    return per_second_ == 1'000 ? floor_divide(ticks, int64_t{1'000})
                                : floor_divide(ticks, kNanosecondsPerSecond);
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
    const TimeZone::Period& period = period_at(local_seconds);
    const int64_t guess = local_seconds - period.offset;
    if (period.contains(guess - kMargin) && period.contains(guess + kMargin)) {
      return {TimeZone::Instants::Kind::Unique, guess, guess, guess};
    }
    return zone_.to_utc(local_seconds);
  }

 private:
  // A few look-ups, as for one value, do not repay making the table.
  static constexpr size_t kLookUpsBeforeTable = 8;

  const TimeZone::Period& period_at(int64_t instant) {
    if (const auto* found = table_ != nullptr ? table_->find(instant) : nullptr) return *found;
    if (period_.contains(instant)) return period_;
    if (++look_ups_ == kLookUpsBeforeTable) table_ = &zone_.period_table();
    return period_ = zone_.period_at(instant);
  }

  TimeZone zone_;
  int64_t per_second_;
  TimeZone::Period period_;  // The latest that was looked up.
  size_t look_ups_ = 0;
  const TimeZone::PeriodTable* table_ = nullptr;
};

}  // namespace frazil
