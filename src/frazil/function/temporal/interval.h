// Lengths of time as users write them ("1mo2d", "-3h30m", "5i"), and moving values by them.
#pragma once

#include <string_view>

#include "frazil/function/scalar/zone_clock.h"

namespace frazil {

// Months, weeks and days follow the calendar and a zone's clocks. All parts have the same sign.
struct Interval {
  int64_t months = 0;
  int64_t weeks = 0;
  int64_t days = 0;
  int128_t nanoseconds = 0;
  int64_t steps = 0;  // "i": of an integer column.

  // Throws InvalidOperationError.
  static Interval parse(std::string_view text);

  bool follows_calendar() const { return months != 0 || weeks != 0 || days != 0; }
  bool is_zero() const { return !follows_calendar() && nanoseconds == 0 && steps == 0; }
  bool is_negative() const {
    return months < 0 || weeks < 0 || days < 0 || nanoseconds < 0 || steps < 0;
  }
  Interval times(int64_t factor) const;
};

// Moves the values of a Date, Datetime, Time, Duration or integer type, taken as int64. Each
// method throws ComputeError for a result out of the type's range. Not thread-safe.
class Calendar {
 public:
  explicit Calendar(const DataType& type);

  // A day past the end of the month becomes its last. A local time that the clocks skip or
  // repeat goes to the side of the change that has the value's own offset, unless that is on
  // another date.
  int64_t add(int64_t value, const Interval& interval);
  // The start of the window of length `every` that holds the value. Weeks start on Monday.
  int64_t truncate(int64_t value, const Interval& every);
  // The nearer end of that window; the later one for a tie.
  int64_t round(int64_t value, const Interval& every);

  // Where all such windows have one length in ticks, whatever the value: that, and where one
  // starts.
  struct Grid {
    int64_t step;
    int64_t origin;
  };
  std::optional<Grid> grid_of(const Interval& every);

  // Ticks on the zone's clocks, and back to the instant that is most like `original`.
  int64_t to_local(int64_t value);
  int64_t from_local(int128_t local, int64_t original);
  // The instant at which the clocks first show a local time, or skip past it.
  int64_t first_reaching(int128_t local);
  // A local time after the months, weeks and days of an interval.
  int128_t add_to_local(int64_t local, const Interval& interval) const;
  int64_t ticks_per_day() const { return per_day_; }

 private:
  int64_t checked(int128_t value) const;
  int128_t ticks_in(int128_t nanoseconds) const;
  int128_t window_start(int64_t local, const Interval& every);

  DataType type_;
  int64_t per_day_;
  std::optional<ZoneClock> clock_;
  // The last window of months, as far as it is known to reach. Times mostly come in order.
  struct {
    int64_t months = 0;
    int128_t start = 0;
    int128_t end = 0;
  } known_;
};

}  // namespace frazil
