// How the values of std::chrono are stored. A conversion is exact, or else throws ComputeError.
#pragma once

#include <chrono>

#include "frazil/base/export.h"
#include "frazil/column/data_type.h"

namespace frazil {

// `count` ticks of `from` nanoseconds each, in ticks of `to` nanoseconds.
FRAZIL_EXPORT int64_t rescale_ticks(int64_t count, int64_t from, int64_t to);
// For a Date, Time, Datetime or Duration.
FRAZIL_EXPORT int64_t nanoseconds_in_tick(const DataType& type);

// Each has the `dtype()` that it is stored as, the types that it `reads`, and its `Span` of time
// since that type's zero.
template <typename T>
struct TimeValue {};

template <typename Rep, typename Period>
  requires std::is_integral_v<Rep> && std::ratio_greater_equal_v<Period, std::nano>
struct TimeValue<std::chrono::duration<Rep, Period>> {
  using Span = std::chrono::duration<Rep, Period>;
  static constexpr int64_t kNanoseconds = std::chrono::nanoseconds(Span(1)).count();
  static constexpr TimeUnit kUnit = kNanoseconds % 1'000'000 == 0 ? TimeUnit::Milliseconds
                                    : kNanoseconds % 1000 == 0    ? TimeUnit::Microseconds
                                                                  : TimeUnit::Nanoseconds;

  static DataType dtype() { return Duration(kUnit); }
  static bool reads(const DataType& type) { return type.id() == TypeId::Duration; }
  static Span span_of(Span value) { return value; }
};

// A sys_time is in UTC, a local_time has no zone, and whole days of either are a Date.
template <typename Clock, typename Ticks>
  requires std::is_same_v<Clock, std::chrono::system_clock> ||
           std::is_same_v<Clock, std::chrono::local_t>
struct TimeValue<std::chrono::time_point<Clock, Ticks>> {
  using Span = Ticks;
  static constexpr bool kIsLocal = std::is_same_v<Clock, std::chrono::local_t>;

  static DataType dtype() {
    if (std::is_same_v<Ticks, std::chrono::days>) return Date;
    return Datetime(TimeValue<Ticks>::kUnit, kIsLocal ? "" : "UTC");
  }
  static bool reads(const DataType& type) {
    if (type.id() != TypeId::Datetime) return type == Date;
    return !kIsLocal || type.time_zone().empty();
  }
  static Span span_of(std::chrono::time_point<Clock, Ticks> value) {
    return value.time_since_epoch();
  }
};

template <typename Ticks>
struct TimeValue<std::chrono::hh_mm_ss<Ticks>> {
  using Span = Ticks;

  static DataType dtype() { return Time; }
  static bool reads(const DataType& type) { return type == Time; }
  static Span span_of(const std::chrono::hh_mm_ss<Ticks>& value) {
    return std::chrono::duration_cast<Span>(value.to_duration());
  }
};

template <typename T>
concept ChronoValue = requires { typename TimeValue<T>::Span; };

// Throws ComputeError unless the ticks are a value of the type, such as a time within one day.
FRAZIL_EXPORT int64_t checked_ticks(int64_t ticks, const DataType& type);

template <ChronoValue T>
int64_t ticks_of(const T& value, const DataType& type) {
  return checked_ticks(rescale_ticks(TimeValue<T>::span_of(value).count(),
                                     TimeValue<typename TimeValue<T>::Span>::kNanoseconds,
                                     nanoseconds_in_tick(type)),
                       type);
}

}  // namespace frazil
