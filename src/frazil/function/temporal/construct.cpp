// Temporal values from their parts: date, time, datetime, duration, dt.replace; and date_diff.
#include <cmath>

#include "frazil/function/scalar/time_units.h"
#include "frazil/function/supertype.h"
#include "frazil/function/temporal/instants.h"

namespace frazil {
namespace {

void require_numbers(const Call& call, size_t count) {
  for (const Argument& part : call.arguments.first(count)) {
    const DataType& type = part.type;
    if (!type.is_numeric() && !type.is_null() && type != String && type != Boolean) call.refuse();
  }
}

bool is_constant(const Call& call) {
  return std::ranges::all_of(call.arguments,
                             [](const Argument& part) { return part.literal.has_value(); });
}

// Calls `compute(parts)` on each row that has all its `kCount` Int64 parts.
template <size_t kCount, typename Out, typename Compute>
Column from_parts(Columns columns, const DataType& type, const Compute& compute) {
  const Bitmap valid = joint_validity(columns);
  const std::vector<Rows<int64_t>> readers(columns.begin(), columns.end());
  return map_or_null<Out>(columns, type, [&](size_t row, Out& out) {
    std::array<int64_t, kCount> parts;
    for (size_t i = 0; i < kCount; ++i) parts[i] = readers[i][row];
    if (!valid || valid[row]) out = compute(parts);
    return true;
  });
}

Column make_dates(Columns columns) {
  return from_parts<3, int32_t>(columns, Date, [](const auto& parts) {
    constexpr int64_t kMostYears = 5'000'000;
    const auto [year, month, day] = parts;
    if (year < -kMostYears || year > kMostYears || !is_valid_date(year, month, day)) {
      fail<ComputeError>("Invalid date components ({}, {}, {}) supplied", year, month, day);
    }
    return static_cast<int32_t>(days_from_civil(
        {static_cast<int32_t>(year), static_cast<int32_t>(month), static_cast<int32_t>(day)}));
  });
}

Column make_times(Columns columns) {
  return from_parts<4, int64_t>(columns, Time, [](const auto& parts) {
    const auto [hour, minute, second, microsecond] = parts;
    if (std::ranges::min(parts) < 0 || hour > 23 || minute > 59 || second > 59 ||
        microsecond > 999'999) {
      fail<ComputeError>("Invalid time components ({}, {}, {}, {}) supplied", hour, minute, second,
                         microsecond);
    }
    return ((hour * 60 + minute) * 60 + second) * kNanosecondsPerSecond + microsecond * 1'000;
  });
}

ExprPtr in_zone(ExprPtr local, const DataType& type, ExprPtr ambiguous) {
  if (type.time_zone().empty()) return local;
  return make_expr("dt.replace_time_zone", {std::move(local), std::move(ambiguous)},
                   {{"time_zone", type.time_zone()}});
}

// `parts` go from the year to the microsecond.
ExprPtr local_datetime(const std::vector<ExprPtr>& parts, TimeUnit unit) {
  const ExprPtr date = make_expr("date", {parts.begin(), parts.begin() + 3});
  const ExprPtr time = make_expr("time", {parts.begin() + 3, parts.end()});
  return make_expr("add", {make_cast(date, Datetime(unit)), make_cast(time, Duration(unit))});
}

Binding bind_datetime(const Call& call) {
  const auto type = call.options.get<DataType>("dtype");
  std::vector<ExprPtr> parts;
  for (size_t i = 0; i < 7; ++i) parts.push_back(make_argument(i));
  Binding binding =
      rewrite(in_zone(local_datetime(parts, type.time_unit()), type, make_argument(7)));
  if (is_constant(call) && type.time_zone().empty()) binding.name = "datetime";
  return binding;
}

Binding bind_replace(const Call& call) {
  const DataType& type = call.type();
  if (!is_instant(type)) call.refuse();
  const ExprPtr value = make_argument(0);
  std::vector<ExprPtr> parts;
  for (const char* name :
       {"dt.year", "dt.month", "dt.day", "dt.hour", "dt.minute", "dt.second", "dt.microsecond"}) {
    if (type == Date && parts.size() == 3) break;
    const ExprPtr part =
        make_expr("coalesce", {make_argument(parts.size() + 1), make_expr(name, {value})});
    parts.push_back(
        make_expr("when", {make_expr("is_null", {value}), make_literal(Scalar()), part}));
  }
  if (type == Date) return rewrite(make_expr("date", parts));
  ExprPtr local = local_datetime(parts, type.time_unit());
  if (type.time_unit() == TimeUnit::Nanoseconds) {
    const ExprPtr own =
        make_expr("mod", {make_expr("dt.nanosecond", {value}), make_literal(1'000)});
    const ExprPtr rest =
        make_expr("when", {make_expr("is_null", {make_argument(7)}), own, make_literal(0)});
    local = make_expr("add", {local, make_cast(rest, Duration(TimeUnit::Nanoseconds))});
  }
  return rewrite(in_zone(local, type, make_argument(8)));
}

// The same call, with null in place of each NaN or infinite float.
Binding without_nan(const Call& call) {
  std::vector<ExprPtr> parts;
  for (const Argument& part : call.arguments) {
    const ExprPtr value = make_argument(parts.size());
    parts.push_back(part.type.is_float() ? make_expr("when", {make_expr("is_finite", {value}),
                                                              value, make_literal(Scalar())})
                                         : value);
  }
  Options options = call.options.given();
  options.set("are_finite", true);
  Binding binding = rewrite(make_expr(std::string(call.name), parts, options));
  if (is_constant(call)) binding.name = call.name;
  return binding;
}

// A fraction is cut off, but not one that only rounding made: 1.001 * 1000 is just under 1001.
double whole_ticks(double ticks) {
  const double nearest = std::round(ticks);
  return std::abs(nearest - ticks) <= std::abs(ticks) * 0x1p-51 ? nearest : std::trunc(ticks);
}

Binding bind_duration(const Call& call) {
  constexpr std::array<int64_t, 8> kNanoseconds = {7 * kNanosecondsPerDay,
                                                   kNanosecondsPerDay,
                                                   3'600 * kNanosecondsPerSecond,
                                                   60 * kNanosecondsPerSecond,
                                                   kNanosecondsPerSecond,
                                                   1'000'000,
                                                   1'000,
                                                   1};
  require_numbers(call, kNanoseconds.size());
  const auto type = call.options.get<DataType>("dtype");
  const auto is_float = [](const Argument& part) { return part.type.is_float(); };
  if (std::ranges::any_of(call.arguments, is_float) && !call.options.has("are_finite")) {
    return without_nan(call);
  }
  std::vector<DataType> casts;
  for (const Argument& part : call.arguments) {
    casts.push_back(part.type.is_float() || part.type.is_decimal() ? Float64 : Int64);
  }
  const auto kernel = [=, tick = kNanosecondsPerDay / ticks_per_day(type)](Columns columns) {
    Vector<int128_t> totals(columns[0].size(), 0);
    Vector<uint8_t> fits(totals.size(), 1);
    for (size_t i = 0; i < columns.size(); ++i) {
      const Rows<int64_t> counts(columns[i]);
      if (columns[i].is_constant() && counts[0] == 0) continue;
      const int64_t factor = std::max<int64_t>(kNanoseconds.at(i) / tick, 1);
      const int64_t divisor = std::max<int64_t>(tick / kNanoseconds.at(i), 1);
      for (size_t row = 0; row < totals.size(); ++row) {
        if (casts[i] == Int64) {
          totals[row] += int128_t{divisor > 1 ? counts[row] / divisor : counts[row]} * factor;
          continue;
        }
        const double ticks =
            load<double>(&counts[row]) * static_cast<double>(factor) / static_cast<double>(divisor);
        std::abs(ticks) < 1e30 ? totals[row] += static_cast<int128_t>(whole_ticks(ticks))
                               : fits[row] = 0;
      }
    }
    return require_in_range(
        "duration", columns, map_or_null<int64_t>(columns, type, [&](size_t row, int64_t& out) {
          return !__builtin_add_overflow(totals[row], 0, &out) && fits[row] != 0;
        }));
  };
  Binding binding{type, kernel, casts, /*fallible=*/true};
  if (is_constant(call)) binding.name = "duration";
  return binding;
}

// The difference of the numbers of the units that the values lie in.
Binding bind_date_diff(const Call& call) {
  const auto type = supertype(call.arguments);
  const size_t unit = call.options.choice("unit");
  if (type == Null) return rewrite(make_cast(make_argument(0), Int64));
  constexpr size_t kWeek = 3;
  constexpr size_t kDay = 4;
  if (!type || !(is_instant(*type) || (*type == Time && unit > kDay))) call.refuse();
  constexpr std::array<int64_t, 11> kSteps = {12,
                                              3,
                                              1,
                                              7 * kNanosecondsPerDay,
                                              kNanosecondsPerDay,
                                              3'600 * kNanosecondsPerSecond,
                                              60 * kNanosecondsPerSecond,
                                              kNanosecondsPerSecond,
                                              1'000'000,
                                              1'000,
                                              1};
  const auto apply = [](const char* name, const ExprPtr& value, int128_t number) {
    return make_expr(name, {make_cast(value, Int128), make_literal(number)});
  };
  const auto number = [&](size_t i) {
    ExprPtr value = make_cast(make_argument(i), *type);
    if (!type->time_zone().empty()) {
      value = make_expr("dt.replace_time_zone", {value, make_literal("raise")});
    }
    const ExprPtr count =
        unit < kWeek ? make_expr("add", {apply("mul", make_expr("dt.year", {value}), 12),
                                         apply("sub", make_expr("dt.month", {value}), 1)})
                     : apply("add", apply("mul", value, kNanosecondsPerDay / ticks_per_day(*type)),
                             unit == kWeek ? 3 * kNanosecondsPerDay : 0);
    return apply("floordiv", count, kSteps.at(unit));
  };
  return rewrite(make_cast(make_expr("sub", {number(1), number(0)}), Int64));
}

Binding bind_from_epoch(const Call& call) {
  if (!call.type().is_integer() && !call.type().is_float() && !call.type().is_null()) call.refuse();
  const size_t unit = call.options.choice("time_unit");
  const ExprPtr count = make_argument(0);
  if (unit == 4) return rewrite(make_cast(count, Date));
  if (unit >= 2) {
    return rewrite(make_cast(count, unit == 2 ? Datetime() : Datetime(TimeUnit::Nanoseconds)));
  }
  // The product cannot wrap, so the cast sees any value that is out of range.
  const ExprPtr wide = call.type().is_float() ? make_cast(count, Float64)
                                              : make_cast(make_cast(count, Int64), Int128);
  const ExprPtr factor = make_literal(unit == 0 ? 1'000'000 : 1'000, /*untyped=*/true);
  return rewrite(make_cast(make_expr("mul", {wide, factor}), Datetime()));
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const char* name, size_t count, const DataType& type, Elementwise kernel) {
    registry.add(
        name, count,
        [=](const Call& call) {
          require_numbers(call, count);
          return Binding{.type = type,
                         .implementation = kernel,
                         .casts = std::vector(count, Int64),
                         .fallible = true,
                         .name = name};
        },
        kPropagatesNulls);
  };
  add("date", 3, Date, make_dates);
  add("time", 4, Time, make_times);
  registry.add("datetime", 8, bind_datetime, {.options = {{"dtype", Datetime()}}});
  registry.add("dt.replace", 9, bind_replace);
  registry.add("duration", 8, bind_duration,
               {.options = {{"dtype", Duration()}, {"are_finite", OptionKind::Flag}},
                .properties = kPropagatesNulls});
  registry.add("date_diff", 2, bind_date_diff,
               {.options = {required(
                    one_of("unit", {"year", "quarter", "month", "week", "day", "hour", "minute",
                                    "second", "millisecond", "microsecond", "nanosecond"}))},
                .properties = kPropagatesNulls});
  registry.add("from_epoch", 1, bind_from_epoch,
               {.options = {one_of("time_unit", {"s", "ms", "us", "ns", "d"})},
                .properties = kPropagatesNulls});
});

}  // namespace
}  // namespace frazil
