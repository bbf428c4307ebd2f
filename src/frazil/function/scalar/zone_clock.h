// A time zone's clocks, for loops over the rows of a Datetime column.
#pragma once

#include "frazil/base/calendar.h"
#include "frazil/base/time_zone.h"
#include "frazil/column/data_type.h"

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

 private:
  TimeZone zone_;
  int64_t per_second_;
  TimeZone::Period period_;
};

}  // namespace frazil
