// Reading the parts of dates, times and durations: dt.year, dt.hour, dt.total_days, dt.epoch, ...
#include "frazil/base/constant_divisor.h"
#include "frazil/function/cast.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/temporal/instants.h"

namespace frazil {
namespace {

// Dates this near to 1970 (about 730,000 years) go through 32-bit arithmetic, which vectorises.
constexpr int32_t kNearDays = 1 << 28;
constexpr int32_t kErasBeforeZero = 2'000;

// The local days in 32 bits, if all are near.
Column near_days(const Column& instants) {
  if (instants.type() != Date) {
    // Only milliseconds reach further.
    if (instants.type().time_unit() != TimeUnit::Milliseconds)
      return map_values<int64_t, int32_t>(local_days(instants), Date, std::identity());
    return near_days(map_values<int64_t, int32_t>(local_days(instants), Date, [](int64_t days) {
      return std::clamp<int64_t>(days, INT32_MIN, INT32_MAX);
    }));
  }
  const bool are_near = vectorized([days = instants.values<int32_t>(), rows = instants.size()] {
    uint32_t seen = 0;
    for (size_t i = 0; i < rows; ++i) seen |= static_cast<uint32_t>(days[i]) + kNearDays;
    return seen < 2U * kNearDays;
  });
  return are_near ? instants : Column();
}

// `read(date)` gives the part.
template <typename Out, typename Read>
Column read_dates(const Column& column, Read read) {
  if (const Column near = near_days(column)) {
    return map_values<int32_t, Out>(near, type_of<Out>(), [read](int32_t days) {
      CivilDate date = civil_from_day_number(
          days + static_cast<int32_t>(kDaysFromYearZeroToEpoch + kErasBeforeZero * kDaysPerEra));
      date.year -= kErasBeforeZero * 400;
      return read(date);
    });
  }
  const Column days = local_days(column);
  return map_or_null<Out>({&days, 1}, type_of<Out>(), [&](size_t row, Out& out) {
    out = static_cast<Out>(read(civil_from_days(days.values<int64_t>()[row])));
    return true;
  });
}

// These two stay in 32 bits and take no branch, unlike the calendar's own, and so vectorise.
int32_t leap_days(int32_t year) { return (year & (year % 100 == 0 ? 15 : 3)) == 0 ? 1 : 0; }

template <int32_t kYears>
int32_t period_of(int32_t year) {
  return (year + (year > 0 ? kYears - 1 : 0)) / kYears;
}

Binding on_instants(const Call& call, const DataType& type, Column (*kernel)(const Column&)) {
  if (!is_instant(call.type())) call.refuse();
  return {type, unary(kernel)};
}

template <typename Out, typename Read>
void add_date_part(Registry& registry, const char* name, Read) {
  registry.add(
      name, 1,
      [](const Call& call) {
        return on_instants(call, type_of<Out>(),
                           [](const Column& column) { return read_dates<Out>(column, Read()); });
      },
      kPropagatesNulls);
}

template <typename Out, typename Read>
void add_day_part(Registry& registry, const char* name, Read) {
  registry.add(
      name, 1,
      [](const Call& call) {
        return on_instants(call, type_of<Out>(), [](const Column& column) {
          return map_values<int64_t, Out>(local_days(column), type_of<Out>(), Read());
        });
      },
      kPropagatesNulls);
}

Column is_in_leap_year(const Column& column) {
  return cast_column(
      read_dates<uint8_t>(column, [](CivilDate date) { return leap_days(date.year); }), Boolean);
}

Column time_of_day(const Column& column) { return cast_column(local_times(column), Time); }

// The whole steps of `kStep` nanoseconds since the last multiple of `kPeriod`.
template <typename Out, int64_t kStep, int64_t kPeriod>
Binding bind_clock_part(const Call& call) {
  if (call.type() != Time && call.type().id() != TypeId::Datetime) call.refuse();
  if (call.options.get_if_declared<bool>("fractional")) {
    const ExprPtr fraction =
        make_expr("truediv", {make_expr("dt.nanosecond", {make_argument(0)}), make_literal(1e9)});
    return rewrite(
        make_expr("add", {make_expr(std::string(call.name), {make_argument(0)}), fraction}));
  }
  return {type_of<Out>(), unary([](const Column& column) {
            return map_values<uint64_t, Out>(time_of_day(column), type_of<Out>(),
                                             [](uint64_t time) { return time % kPeriod / kStep; });
          })};
}

Binding bind_total(const Call& call, int64_t nanoseconds) {
  if (call.type().id() != TypeId::Duration) refuse_with<SchemaError>(call);
  const int64_t tick = kNanosecondsPerDay / ticks_per_day(call.type());
  const int64_t divisor = std::max<int64_t>(nanoseconds / tick, 1);
  const int64_t factor = std::max<int64_t>(tick / nanoseconds, 1);
  if (call.options.get_if_declared<bool>("fractional")) {
    return {Float64, unary([=](const Column& column) {
              return map_values<int64_t, double>(column, Float64, [=](int64_t ticks) {
                return static_cast<double>(ticks) * factor / divisor;
              });
            })};
  }
  if (factor == 1) {
    return {Int64, unary([divisor, by = ConstantDivisor(divisor)](const Column& column) {
              if (divisor == 1) return column.relabel(Int64);
              // It rounds towards zero.
              return map_values<int64_t, int64_t>(column, Int64, [=](int64_t ticks) {
                return by.divide(ticks + ((ticks >> 63) & (divisor - 1)),
                                 /*wants_remainder=*/false);
              });
            })};
  }
  const auto kernel = [=, name = std::string(call.name)](Columns columns) {
    const auto* ticks = columns[0].values<int64_t>();
    return require_in_range(name, columns,
                            map_or_null<int64_t>(columns, Int64, [=](size_t row, int64_t& out) {
                              return !__builtin_mul_overflow(ticks[row], factor, &out);
                            }));
  };
  return {.type = Int64, .implementation = kernel, .fallible = true};
}

Binding bind_epoch(const Call& call) {
  const DataType& type = call.type();
  if (!is_instant(type) && !type.is_integer() && !type.is_null()) call.refuse();
  const auto unit = call.options.get<std::string>("time_unit");
  const ExprPtr value = make_argument(0);
  if (unit == "d") return rewrite(make_cast(make_cast(value, Date), Int32));
  const TimeUnit ticks = unit == "s" ? TimeUnit::Milliseconds : time_unit_option(call.options);
  const ExprPtr count = make_cast(make_cast(value, Datetime(ticks, type.time_zone())), Int64);
  return rewrite(unit == "s" ? make_expr("floordiv", {count, make_literal(int64_t{1'000})})
                             : count);
}

const FunctionFamily kFamily([](Registry& registry) {
  add_date_part<int32_t>(registry, "dt.year", [](CivilDate date) { return date.year; });
  add_date_part<int8_t>(registry, "dt.quarter",
                        [](CivilDate date) { return (date.month + 2) / 3; });
  add_date_part<int8_t>(registry, "dt.month", [](CivilDate date) { return date.month; });
  add_date_part<int8_t>(registry, "dt.day", [](CivilDate date) { return date.day; });
  add_date_part<int32_t>(registry, "dt.millennium",
                         [](CivilDate date) { return period_of<1'000>(date.year); });
  add_date_part<int32_t>(registry, "dt.century",
                         [](CivilDate date) { return period_of<100>(date.year); });
  add_date_part<int8_t>(registry, "dt.days_in_month", [](CivilDate date) {
    return date.month == 2 ? 28 + leap_days(date.year) : 30 + ((date.month + date.month / 8) & 1);
  });
  add_date_part<int16_t>(registry, "dt.ordinal_day", [](CivilDate date) {
    return (367 * date.month - 362) / 12 + (date.month > 2 ? leap_days(date.year) - 2 : 0) +
           date.day;
  });
  add_day_part<int8_t>(registry, "dt.weekday", [](int64_t days) { return iso_weekday(days); });
  add_day_part<int8_t>(registry, "dt.week", [](int64_t days) { return iso_week(days); });
  add_day_part<int32_t>(registry, "dt.iso_year", [](int64_t days) { return iso_year(days); });
  registry.add(
      "dt.is_leap_year", 1,
      [](const Call& call) { return on_instants(call, Boolean, is_in_leap_year); },
      kPropagatesNulls);
  registry.add(
      "dt.date", 1,
      [](const Call& call) {
        if (!is_instant(call.type())) refuse_with<ComputeError>(call);
        if (call.type().time_zone().empty()) return rewrite(make_cast(make_argument(0), Date));
        return on_instants(
            call, Date, [](const Column& in) { return cast_column(local_times(in), Date, false); });
      },
      kPropagatesNulls);
  registry.add(
      "dt.time", 1,
      [](const Call& call) {
        if (call.type() != Time && call.type().id() != TypeId::Datetime)
          refuse_with<ComputeError>(call);
        return Binding{Time, unary(time_of_day)};
      },
      kPropagatesNulls);

  constexpr int64_t kSecond = kNanosecondsPerSecond;
  const Declaration with_fraction = {.options = {{"fractional", false}},
                                     .properties = kPropagatesNulls};
  registry.add("dt.hour", 1, bind_clock_part<int8_t, 3'600 * kSecond, kNanosecondsPerDay>,
               kPropagatesNulls);
  registry.add("dt.minute", 1, bind_clock_part<int8_t, 60 * kSecond, 3'600 * kSecond>,
               kPropagatesNulls);
  registry.add("dt.second", 1, bind_clock_part<int8_t, kSecond, 60 * kSecond>, with_fraction);
  registry.add("dt.millisecond", 1, bind_clock_part<int32_t, 1'000'000, kSecond>, kPropagatesNulls);
  registry.add("dt.microsecond", 1, bind_clock_part<int32_t, 1'000, kSecond>, kPropagatesNulls);
  registry.add("dt.nanosecond", 1, bind_clock_part<int32_t, 1, kSecond>, kPropagatesNulls);

  const auto add_total = [&](const char* name, int64_t nanoseconds) {
    registry.add(
        name, 1, [=](const Call& call) { return bind_total(call, nanoseconds); }, with_fraction);
  };
  add_total("dt.total_days", kNanosecondsPerDay);
  add_total("dt.total_hours", 3'600 * kSecond);
  add_total("dt.total_minutes", 60 * kSecond);
  add_total("dt.total_seconds", kSecond);
  add_total("dt.total_milliseconds", 1'000'000);
  add_total("dt.total_microseconds", 1'000);
  add_total("dt.total_nanoseconds", 1);
  registry.add("dt.epoch", 1, bind_epoch,
               {.options = {one_of("time_unit", {"ms", "us", "ns", "s", "d"}, "us")},
                .properties = kPropagatesNulls});
});

}  // namespace
}  // namespace frazil
