// What the temporal types count, and how finely.
#pragma once

#include <type_traits>

#include "frazil/column/data_type.h"
#include "frazil/time/calendar.h"

namespace frazil {

inline bool is_instant(const DataType& type) {
  return type == Date || type.id() == TypeId::Datetime;
}

inline int64_t ticks_per_day(const DataType& type) {
  if (type == Date) return 1;
  return type == Time ? kNanosecondsPerDay : units_per_second(type.time_unit()) * kSecondsPerDay;
}

// Calls `visit` with the ticks in a second of a Time, Datetime or Duration as a compile-time
// constant, which turns divisions into multiplications.
template <typename Visit>
decltype(auto) dispatch_unit(const DataType& type, Visit&& visit) {
  switch (type == Time ? TimeUnit::Nanoseconds : type.time_unit()) {
    case TimeUnit::Milliseconds: return visit(std::integral_constant<int64_t, 1'000>());
    case TimeUnit::Microseconds: return visit(std::integral_constant<int64_t, 1'000'000>());
    default: return visit(std::integral_constant<int64_t, kNanosecondsPerSecond>());
  }
}

// Such counts are mostly beyond 2^53, where a float no longer tells neighbours apart.
inline bool counts_nanoseconds(const DataType& type) {
  return (type.id() == TypeId::Datetime || type.id() == TypeId::Duration) &&
         type.time_unit() == TimeUnit::Nanoseconds;
}

}  // namespace frazil
