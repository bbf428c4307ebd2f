#include "frazil/function/temporal/interval.h"

#include <algorithm>
#include <charconv>

#include "frazil/base/check.h"
#include "frazil/function/scalar/time_units.h"

namespace frazil {
namespace {

// Beyond the years of every type, yet small enough for exact calendar arithmetic.
constexpr int64_t kMostYears = 1'000'000'000;

int128_t floor_to_multiple(int128_t value, int128_t step) {
  if (step <= INT64_MAX && static_cast<int64_t>(value) == value) {
    return value - floor_modulo(static_cast<int64_t>(value), static_cast<int64_t>(step));
  }
  return value - (value % step + step) % step;
}

int64_t month_number(CivilDate date) { return (int64_t{date.year} - 1970) * 12 + date.month - 1; }

int64_t day_in_month(int128_t month_number, int32_t day) {
  const auto months =
      static_cast<int64_t>(std::clamp<int128_t>(month_number, -kMostYears * 12, kMostYears * 12));
  const auto year = static_cast<int32_t>(floor_divide(months, 12) + 1970);
  const auto month = static_cast<int32_t>(floor_modulo(months, 12) + 1);
  return days_from_civil({year, month, std::min(day, days_in_month(year, month))});
}

}  // namespace

Interval Interval::parse(std::string_view text) {
  const auto refuse = [whole = text](std::string_view reason) {
    fail<InvalidOperationError>("invalid duration '{}': {}", whole, reason);
  };
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty()) refuse("it is empty");
  Interval interval;
  const auto add = [&](int64_t& part, uint64_t count, int64_t factor) {
    if (__builtin_add_overflow(part, int128_t{count} * factor, &part)) refuse("it is too long");
  };
  constexpr std::pair<std::string_view, int64_t> kFixedUnits[] = {
      {"ns", 1},
      {"us", 1'000},
      {"µs", 1'000},
      {"ms", 1'000'000},
      {"s", kNanosecondsPerSecond},
      {"m", 60 * kNanosecondsPerSecond},
      {"h", 3'600 * kNanosecondsPerSecond}};
  while (!text.empty()) {
    uint64_t count = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
    if (error != std::errc()) refuse("expected leading integer before each unit");
    text = {end, text.end()};
    const std::string_view unit = text.substr(0, text.find_first_of("0123456789"));
    text.remove_prefix(unit.size());
    const auto* fixed =
        std::ranges::find(kFixedUnits, unit, [](auto known) { return known.first; });
    if (fixed != std::end(kFixedUnits)) {
      interval.nanoseconds += int128_t{count} * fixed->second;
    } else if (unit == "d" || unit == "w") {
      add(unit == "d" ? interval.days : interval.weeks, count, 1);
    } else if (unit == "mo" || unit == "q" || unit == "y") {
      add(interval.months, count, unit == "y" ? 12 : (unit == "q" ? 3 : 1));
    } else if (unit == "i") {
      add(interval.steps, count, 1);
    } else {
      refuse(fmt::format("unit: '{}' not supported; use y, q, mo, w, d, h, m, s, ms, us, ns or i",
                         unit));
    }
  }
  return negative ? interval.times(-1) : interval;
}

Interval Interval::times(int64_t factor) const {
  Interval product;
  if (__builtin_mul_overflow(months, factor, &product.months) ||
      __builtin_mul_overflow(weeks, factor, &product.weeks) ||
      __builtin_mul_overflow(days, factor, &product.days) ||
      __builtin_mul_overflow(nanoseconds, factor, &product.nanoseconds) ||
      __builtin_mul_overflow(steps, factor, &product.steps)) {
    fail<ComputeError>("a duration overflows when taken {} times", factor);
  }
  return product;
}

Calendar::Calendar(const DataType& type)
    : type_(type), per_day_(type.is_temporal() ? frazil::ticks_per_day(type) : 1) {
  if (type.id() == TypeId::Datetime && !TimeZone::named(type.time_zone()).is_utc()) {
    clock_.emplace(type);
  }
}

int64_t Calendar::checked(int128_t value) const {
  if (type_ == Date ? static_cast<int32_t>(value) != value : static_cast<int64_t>(value) != value) {
    fail<ComputeError>("a result is out of the range of {}", type_.to_string());
  }
  return static_cast<int64_t>(value);
}

// Rounds towards zero, but a Date moves as its midnight does.
int128_t Calendar::ticks_in(int128_t nanoseconds) const {
  if (nanoseconds == 0) return 0;
  const int64_t tick = kNanosecondsPerDay / per_day_;
  if (type_ == Date) nanoseconds = floor_to_multiple(nanoseconds, tick);
  const auto narrow = static_cast<int64_t>(nanoseconds);
  return narrow == nanoseconds ? narrow / tick : nanoseconds / tick;
}

int64_t Calendar::to_local(int64_t value) { return clock_ ? clock_->to_local(value) : value; }

int64_t Calendar::from_local(int128_t local, int64_t original) {
  if (!clock_) return checked(local);
  const int64_t per_second = clock_->per_second();
  const int64_t seconds = floor_divide(checked(local), per_second);
  const int32_t offset = clock_->offset_at(original);
  const TimeZone::Instants found = clock_->instants_of(seconds);
  if (found.kind == TimeZone::Instants::Kind::Unique)
    return checked(local + int128_t{found.earliest - seconds} * per_second);
  const auto offset_at = [&](int64_t instant) { return clock_->zone().offset_at(instant); };
  bool is_latest = offset_at(found.latest) == offset;
  const int64_t own = is_latest ? found.latest : found.earliest;
  if (floor_divide(own + offset_at(own), kSecondsPerDay) != floor_divide(seconds, kSecondsPerDay))
    is_latest = !is_latest;
  return checked(local +
                 int128_t{(is_latest ? found.latest : found.earliest) - seconds} * per_second);
}

int64_t Calendar::first_reaching(int128_t local) {
  if (!clock_) return checked(local);
  const int64_t per_second = clock_->per_second();
  const int64_t seconds = floor_divide(checked(local), per_second);
  const TimeZone::Instants found = clock_->instants_of(seconds);
  const bool is_skipped = found.kind == TimeZone::Instants::Kind::Skipped;
  return checked(int128_t{found.first_reached} * per_second +
                 (is_skipped ? 0 : local - int128_t{seconds} * per_second));
}

int128_t Calendar::add_to_local(int64_t local, const Interval& interval) const {
  int128_t days = int128_t{interval.weeks} * 7 + interval.days;
  if (interval.months != 0) {
    const int64_t day = floor_divide(local, per_day_);
    const CivilDate date = civil_from_days(day);
    days += day_in_month(int128_t{month_number(date)} + interval.months, date.day) - day;
  }
  return local + days * per_day_;
}

int64_t Calendar::add(int64_t value, const Interval& interval) {
  if (interval.follows_calendar())
    value = from_local(add_to_local(to_local(value), interval), value);
  return checked(value + ticks_in(interval.nanoseconds) + interval.steps);
}

int128_t Calendar::window_start(int64_t local, const Interval& every) {
  if (every.is_negative()) fail<ComputeError>("cannot truncate or round to a negative duration");
  const bool is_fixed = every.days != 0 || every.nanoseconds != 0 || every.steps != 0;
  if ((every.months != 0) + (every.weeks != 0) + is_fixed > 1) {
    fail<ComputeError>("a window's duration cannot mix months, weeks and shorter units");
  }
  if (every.is_zero()) fail<ComputeError>("a window's duration cannot be zero");
  if (every.months != 0) {
    if (every.months == known_.months && local >= known_.start && local < known_.end)
      return known_.start;
    const int64_t day = per_day_ == 1 ? local : floor_divide(local, per_day_);
    const CivilDate date = civil_from_days(day);
    const int128_t first =
        every.months == 1 ? day - date.day + 1
                          : day_in_month(floor_to_multiple(month_number(date), every.months), 1);
    known_ = {every.months, first * per_day_, (int128_t{day} + 1) * per_day_};
    return known_.start;
  }
  if (every.weeks != 0) {
    const int128_t first_monday = int128_t{4} * per_day_;
    return floor_to_multiple(local - first_monday, int128_t{every.weeks} * 7 * per_day_) +
           first_monday;
  }
  const int128_t step = int128_t{every.days} * per_day_ + ticks_in(every.nanoseconds) + every.steps;
  return step == 0 ? local : floor_to_multiple(local, step);
}

int64_t Calendar::truncate(int64_t value, const Interval& every) {
  const int128_t start = window_start(to_local(value), every);
  if (!clock_) return checked(start);
  const int64_t first = first_reaching(start);
  // A repeated hour is two windows, but a day has one start even if its midnight comes twice.
  if (every.nanoseconds == 0 || to_local(first) != start) return first;
  return from_local(start, value);
}

std::optional<Calendar::Grid> Calendar::grid_of(const Interval& every) {
  if (clock_ || every.months != 0) return std::nullopt;
  const int128_t origin = window_start(0, every);
  const int128_t step = (int128_t{every.weeks} * 7 + every.days) * per_day_ +
                        ticks_in(every.nanoseconds) + every.steps;
  if (step <= 0 || step > INT64_MAX / 8) return std::nullopt;
  return Grid{static_cast<int64_t>(step), static_cast<int64_t>(origin)};
}

int64_t Calendar::round(int64_t value, const Interval& every) {
  if (every.months != 0) {
    const int64_t local = to_local(value);
    const int128_t start = window_start(local, every);
    const int64_t month = month_number(civil_from_days(floor_divide(local, per_day_)));
    const int128_t next_month = floor_to_multiple(month, every.months) + every.months;
    const int128_t end = int128_t{day_in_month(next_month, 1)} * per_day_;
    return first_reaching(local - start < end - local ? start : end);
  }
  const int128_t days = int128_t{every.weeks} * 7 + every.days;
  const int128_t half = (days * per_day_ + ticks_in(every.nanoseconds) + every.steps) / 2;
  return truncate(checked(value + half), every);
}

}  // namespace frazil
