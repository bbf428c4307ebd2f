// Casts to and from the temporal types. They ignore time zones: a Datetime's value is its UTC one.
#include "frazil/function/scalar/conversion.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/time/calendar.h"

namespace frazil {
namespace {

bool is_plain_number(const DataType& type) { return type.is_integer() || type.is_float(); }

Conversion multiplying(int64_t factor, const DataType& to) {
  const auto run = [=](const Column& column) {
    return map_or_null<int64_t>(
        {&column, 1}, to, [values = column.values<int64_t>(), factor](size_t row, int64_t& out) {
          return !__builtin_mul_overflow(values[row], factor, &out);
        });
  };
  return {run, true};
}

// Instants round down, and durations towards zero.
Conversion changing_unit(const DataType& from, const DataType& to) {
  const int64_t own = ticks_per_day(from);
  const int64_t wanted = ticks_per_day(to);
  if (own == wanted) return relabelling(to);
  if (own < wanted) return multiplying(wanted / own, to);
  return {[to, divisor = own / wanted](const Column& column) {
    const bool truncates = to.id() == TypeId::Duration;
    return map_values<int64_t, int64_t>(column, to, [=](int64_t value) {
      return truncates ? value / divisor : floor_divide(value, divisor);
    });
  }};
}

Column datetime_to_days(const Column& column) {
  return dispatch_unit(column.type(), [&](auto per_second) {
    return map_values<int64_t, int64_t>(column, Int64, [=](int64_t value) {
      return floor_divide(value, per_second * kSecondsPerDay);
    });
  });
}

Column datetime_to_time(const Column& column) {
  return dispatch_unit(column.type(), [&](auto per_second) {
    return map_values<int64_t, int64_t>(column, Time, [=](int64_t value) {
      return floor_modulo(value, per_second * kSecondsPerDay) *
             (kNanosecondsPerSecond / per_second);
    });
  });
}

Column nanoseconds_to_time(const Column& column) {
  return map_or_null<int64_t>({&column, 1}, Time, [&](size_t row, int64_t& out) {
    out = column.values<int64_t>()[row];
    return out >= 0 && out < kNanosecondsPerDay;
  });
}

}  // namespace

std::optional<Conversion> temporal_conversion(const DataType& from, const DataType& to, bool wrap) {
  if (is_plain_number(to)) {
    return relabelling(from.physical()).then(number_conversion(from.physical(), to, wrap));
  }
  if (is_plain_number(from) || from == Boolean) {
    return number_conversion(from, to.physical())
        .then(to == Time ? Conversion{nanoseconds_to_time, true} : relabelling(to));
  }
  if (from.id() == to.id() || (from == Time && to.id() == TypeId::Duration)) {
    return changing_unit(from, to);
  }
  if (from == Date && to.id() == TypeId::Datetime) {
    Conversion conversion = number_conversion(Int32, Int64).then(changing_unit(from, to));
    conversion.partial = to.time_unit() != TimeUnit::Milliseconds;
    return conversion;
  }
  if (from.id() != TypeId::Datetime) return std::nullopt;
  if (to == Time) return Conversion{datetime_to_time};
  if (to != Date) return std::nullopt;
  const bool always_fits = from.time_unit() != TimeUnit::Milliseconds;
  return Conversion{datetime_to_days}
      .then(number_conversion(Int64, Int32, /*wrap=*/always_fits))
      .then(relabelling(Date));
}

}  // namespace frazil
