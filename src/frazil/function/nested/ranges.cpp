// Evenly spaced values: a list for each row (int_ranges, date_ranges, ...), or one such as a
// column.
#include "frazil/context/long_loop.h"
#include "frazil/function/cast.h"
#include "frazil/function/closed_ends.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"
#include "frazil/function/temporal/instants.h"
#include "frazil/function/temporal/interval.h"
#include "frazil/time/time_zone.h"

namespace frazil {
namespace {

// Call it after each new value, as one range may take minutes to make.
template <typename T>
void check_stop_now_and_then(const Vector<T>& values) {
  constexpr size_t kValuesBetweenStops = size_t{1} << 16;
  if (values.size() % kValuesBetweenStops == 0) check_stop();
}

// `fill(row, values)` appends the range of a row that is valid in all columns.
template <typename T, typename Fill>
Column build_ranges(Columns columns, const DataType& element, const Fill& fill) {
  const Bitmap valid = joint_validity(columns);
  Vector<int64_t> offsets(columns[0].size() + 1, 0);
  Vector<T> values;
  for (size_t row = 0; row < columns[0].size(); ++row) {
    if (!valid || valid[row]) fill(row, values);
    offsets[row + 1] = static_cast<int64_t>(values.size());
  }
  return Column::of_lists(List(element), offsets.release(),
                          narrow(Column::of_values(type_of<T>(), values.release()), element),
                          valid);
}

template <typename T>
Column integer_ranges(Columns columns, const DataType& type) {
  const Rows<int128_t> starts(columns[0]);
  const Rows<int128_t> ends(columns[1]);
  const Rows<int64_t> steps(columns[2]);
  return build_ranges<T>(columns, type, [&](size_t row, Vector<T>& values) {
    const int64_t step = steps[row];
    if (step == 0) fail<InvalidOperationError>("a range's step must not be zero");
    if (step > 0 ? ends[row] <= starts[row] : ends[row] >= starts[row]) return;
    const auto [low, high] = std::minmax(starts[row], ends[row]);
    const uint128_t count = (static_cast<uint128_t>(high) - low - 1) /
                                static_cast<uint128_t>(std::abs(int128_t{step})) +
                            1;
    check_row_count(std::max(count, count + values.size()));
    auto next = static_cast<std::make_unsigned_t<T>>(starts[row]);
    T* out = values.extend(count);
    long_loop(count, [&](size_t i) { out[i] = std::exchange(next, next + step); });
  });
}

Binding bind_int_ranges(const Call& call) {
  const auto type = call.options.get<DataType>("dtype");
  if (!type.is_integer()) {
    fail<SchemaError>("non-integer `dtype` passed to `int_range`: '{}'", type.short_name());
  }
  for (const Argument& argument : call.arguments) {
    if (!argument.type.is_numeric() && !argument.type.is_null()) call.refuse();
  }
  const auto kernel = [type](Columns columns) {
    const std::array wide = {cast_column(columns[0], Int128), cast_column(columns[1], Int128),
                             columns[2]};
    return type.width() == 16 ? integer_ranges<int128_t>(wide, type)
                              : integer_ranges<int64_t>(wide, type);
  };
  return {List(type), kernel, {type, type, Int64}, /*fallible=*/true};
}

// None beyond the type's last value, which is past the end of any range.
std::optional<int64_t> after_steps(Calendar& calendar, int64_t start, const Interval& step,
                                   int64_t count) {
  try {
    return calendar.add(start, step.times(count));
  } catch (const ComputeError&) {
    return std::nullopt;
  }
}

Binding temporal_ranges(const Call& call, const DataType& type, const Interval& interval) {
  if (interval.is_zero() || interval.steps != 0) {
    fail<ComputeError>("`interval` must be positive, and a length of time");
  }
  const auto kernel = [=, ends = ClosedEnds(call.options)](Columns columns) {
    const Column starts = widen(flatten(columns[0]));
    const Column stops = widen(flatten(columns[1]));
    Calendar calendar(type);
    const int64_t tick = kNanosecondsPerDay / calendar.ticks_per_day();
    if (interval.nanoseconds % tick != 0) {
      fail<InvalidOperationError>("`interval` is finer than {} can count", type.to_string());
    }
    return build_ranges<int64_t>(columns, type, [&](size_t row, Vector<int64_t>& values) {
      const int64_t start = starts.values<int64_t>()[row];
      const int128_t stop = int128_t{stops.values<int64_t>()[row]} + (ends.has_end ? 1 : 0);
      if (interval.is_negative()) {
        if (start >= stop) return;
        fail<ComputeError>("`interval` must be positive");
      }
      if (!interval.follows_calendar()) {
        const int128_t step = interval.nanoseconds / tick;
        check_row_count(std::max<int128_t>(stop - start, 0) / step + values.size());
        for (int128_t value = start + (ends.has_start ? 0 : step); value < stop; value += step) {
          values.push_back(static_cast<int64_t>(value));
          check_stop_now_and_then(values);
        }
        return;
      }
      const size_t first = values.size();
      for (int64_t i = ends.has_start ? 0 : 1;; ++i) {
        const auto value = after_steps(calendar, start, interval, i);
        if (!value || *value >= stop) return;
        // A day that the zone skipped has moved onto the next.
        if (values.size() == first || values.back() != *value) values.push_back(*value);
        check_stop_now_and_then(values);
      }
    });
  };
  return {List(type), kernel, {type, type}, /*fallible=*/true};
}

void require_instants(const Call& call) {
  for (const Argument& bound : call.arguments) {
    if (is_instant(bound.type)) continue;
    fail<ComputeError>("the bounds of a range must be Date or Datetime, got {}",
                       bound.type.to_string());
  }
}

Binding bind_date_ranges(const Call& call) {
  require_instants(call);
  const Interval interval = Interval::parse(call.options.get<std::string>("interval"));
  if (interval.nanoseconds != 0) {
    fail<ComputeError>("`interval` input for `date_range` must consist of full days");
  }
  return temporal_ranges(call, Date, interval);
}

Binding bind_time_ranges(const Call& call) {
  const Interval interval = Interval::parse(call.options.get<std::string>("interval"));
  if (interval.follows_calendar()) {
    fail<ArgumentError>("invalid interval unit for `time_range`: use hours or less");
  }
  return temporal_ranges(call, Time, interval);
}

Binding bind_datetime_ranges(const Call& call) {
  const Interval interval = Interval::parse(call.options.get<std::string>("interval"));
  require_instants(call);
  const DataType common = common_type(call);
  TimeUnit unit = interval.nanoseconds % 1'000 != 0 ? TimeUnit::Nanoseconds : common.time_unit();
  if (call.options.has("time_unit")) unit = time_unit_option(call.options);
  const auto zone =
      TimeZone::canonical_name(call.options.get_or<std::string>("time_zone", common.time_zone()));
  if (zone.empty() || !common.time_zone().empty()) {
    const DataType type = Datetime(unit, zone);
    const auto is_finer = [&](const Argument& bound) {
      return bound.type != Date && bound.type.time_unit() > unit;
    };
    if (!call.options.has("time_unit") || std::ranges::none_of(call.arguments, is_finer))
      return temporal_ranges(call, type, interval);
    // The unit was asked for, so the bounds may be cut to it.
    std::vector<ExprPtr> bounds = all_arguments(call);
    for (size_t i = 0; i < 2; ++i) {
      if (is_finer(call.arguments[i])) bounds[i] = make_cast(bounds[i], type);
    }
    return rewrite(make_expr("datetime_ranges", bounds, call.options.given()));
  }
  const auto in_zone = [&](size_t i) {
    return make_expr("dt.replace_time_zone",
                     {make_cast(make_argument(i), Datetime(unit)), make_literal("raise")},
                     {{"time_zone", zone}});
  };
  return rewrite(make_expr("datetime_ranges", {in_zone(0), in_zone(1)}, call.options.given()));
}

// Times are counted in whole ticks, since a float cannot hold today's nanoseconds.
template <typename T>
Column linear_spaces(Columns columns, const DataType& type, const ClosedEnds& ends) {
  const Column starts = widen(flatten(columns[0]));
  const Column stops = widen(flatten(columns[1]));
  const Rows<uint64_t> counts(columns[2]);
  return build_ranges<T>(columns, type, [&](size_t row, Vector<T>& values) {
    check_row_count(uint128_t{counts[row]} + values.size());
    const T start = starts.values<T>()[row];
    const T stop = stops.values<T>()[row];
    const size_t first = ends.has_start ? 0 : 1;
    const size_t gaps = first + counts[row] - (ends.has_end ? 1 : 0);
    for (size_t i = first; i < first + counts[row]; ++i) {
      if (i == 0 || i == gaps) {
        values.push_back(i == 0 ? start : stop);
      } else if constexpr (std::is_floating_point_v<T>) {
        values.push_back(start +
                         (stop - start) / static_cast<double>(gaps) * static_cast<double>(i));
      } else {
        values.push_back(static_cast<T>(start + (int128_t{stop} - start) * i / gaps));
      }
      check_stop_now_and_then(values);
    }
  });
}

Binding bind_linear_spaces(const Call& call) {
  require_integers(call, 2);
  auto type = supertype(call.arguments.first(2));
  if (!type || !(type->is_numeric() || type->is_temporal())) refuse_with<ComputeError>(call);
  if (type->is_numeric() && (call.type(0) != Float32 || call.type(1) != Float32)) type = Float64;
  if (type == Date) type = Datetime();
  const auto kernel = [type = *type, ends = ClosedEnds(call.options)](Columns columns) {
    return type.is_temporal() ? linear_spaces<int64_t>(columns, type, ends)
                              : linear_spaces<double>(columns, type, ends);
  };
  if (!call.options.get<bool>("as_array")) {
    return {List(*type), kernel, {*type, *type, UInt64}, /*fallible=*/true};
  }
  const auto& count = call.arguments[2].literal;
  if (!count) fail<InvalidOperationError>("`as_array` needs a fixed number of samples");
  Options options = call.options.given();
  options.set("as_array", false);
  const ExprPtr lists =
      make_expr("linear_spaces", {make_argument(0), make_argument(1), make_argument(2)}, options);
  return rewrite(make_cast(lists, Array(*type, count->as_int())));
}

Binding bind_range_bound(const Call& call) {
  const auto kernel = [](Segments in) {
    for (size_t segment = 0; segment < in[0].count(); ++segment) {
      if (in[0].length(segment) == 1) continue;
      fail<ShapeError>("the bounds of a range must be single values, not {}",
                       in[0].length(segment));
    }
    if (in[0].values.null_count() > 0) fail<ComputeError>("the bounds of a range must not be null");
    return in[0];
  };
  return in_pieces(fallible({call.type(), WholeSegment{ResultLength::One, kernel}}),
                   {Piecewise::Basic::Outlined});
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const std::string& name, size_t arity, Binding (*bind)(const Call&),
                       const OptionSpecs& options) {
    registry.add(name + "s", arity, bind, {.options = options, .properties = kPropagatesNulls});
    registry.add(name, arity,
                 [=](const Call& call) {
                   std::vector<ExprPtr> bounds;
                   for (size_t i = 0; i < arity; ++i)
                     bounds.push_back(make_expr("range_bound", {make_argument(i)}));
                   return rewrite(
                       make_expr("explode", {make_expr(name + "s", bounds, call.options.given())}));
                 },
                 {.options = options});
  };
  const OptionSpec closed = common_options::closed("both");
  add("int_range", 3, bind_int_ranges, {{"dtype", Int64}});
  add("date_range", 2, bind_date_ranges, {{"interval", "1d"}, closed});
  add("datetime_range", 2, bind_datetime_ranges,
      {{"interval", "1d"},
       closed,
       common_options::time_unit(std::nullopt),
       {"time_zone", OptionKind::Text}});
  add("time_range", 2, bind_time_ranges, {{"interval", "1h"}, closed});
  add("linear_space", 3, bind_linear_spaces, {closed, {"as_array", false}});
  registry.add("range_bound", 1, bind_range_bound, kInternal);
});

}  // namespace
}  // namespace frazil
