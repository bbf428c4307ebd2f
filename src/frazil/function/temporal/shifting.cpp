// Moving values in time or between zones: offset_by, truncate, round, month ends, time zones.
#include "frazil/base/constant_divisor.h"
#include "frazil/column/gather.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/temporal/instants.h"
#include "frazil/function/temporal/interval.h"
#include "frazil/time/time_zone.h"

namespace frazil {
namespace {

using Move = int64_t (Calendar::*)(int64_t, const Interval&);

// The ticks in a known interval, if it has the same number of them wherever it starts.
std::optional<int64_t> fixed_ticks(const Call& call) {
  const DataType& type = call.type();
  const auto& text = call.arguments[1].literal;
  if (type.id() != TypeId::Datetime || !text || text->is_null()) return std::nullopt;
  const Interval interval = Interval::parse(text->as_string());
  const bool adds = call.name == "dt.offset_by";
  if (interval.months != 0 || interval.weeks != 0 || interval.steps != 0) return std::nullopt;
  if (!TimeZone::named(type.time_zone()).is_utc() && (!adds || interval.days != 0))
    return std::nullopt;
  const int64_t per_day = ticks_per_day(type);
  const int128_t ticks =
      int128_t{interval.days} * per_day + interval.nanoseconds / (kNanosecondsPerDay / per_day);
  if (static_cast<int64_t>(ticks) != ticks || (!adds && ticks <= 0)) return std::nullopt;
  return static_cast<int64_t>(ticks);
}

Binding move_by_ticks(const Call& call, int64_t step) {
  const DataType& type = call.type();
  if (call.name == "dt.offset_by") {
    return rewrite(make_expr(
        "add", {make_argument(0), make_literal(Scalar(Duration(type.time_unit()), step))}));
  }
  const auto kernel = [=, half = call.name == "dt.round" ? step / 2 : 0,
                       name = std::string(call.name)](Columns columns) {
    const auto* ticks = columns[0].values<int64_t>();
    return require_in_range(
        name, columns.first(1),
        map_or_null<int64_t>(columns.first(1), type, [=](size_t row, int64_t& out) {
          return !__builtin_add_overflow(ticks[row], half, &out) &&
                 !__builtin_sub_overflow(out, floor_modulo(out, step), &out);
        }));
  };
  return {.type = type, .implementation = kernel, .fallible = true};
}

// Truncates or rounds by plain arithmetic. A null Column if some value is near the end of its
// range.
template <typename T>
Column snap_to_grid(const Column& column, Calendar::Grid grid, bool rounds) {
  constexpr int64_t kNear = std::numeric_limits<T>::max() / 2;
  const bool are_near = vectorized([values = column.values<T>(), rows = column.size()] {
    T far = 0;
    for (size_t row = 0; row < rows; ++row)
      far |= (values[row] > kNear) | (values[row] < -kNear) ? 1 : 0;
    return far == 0;
  });
  if (!are_near || grid.step > kNear / 4) return {};
  return map_values<T, T>(
      column, column.type(),
      [grid, step = ConstantDivisor(grid.step), half = rounds ? grid.step / 2 : 0](int64_t ticks) {
        return step.divide(ticks + half - grid.origin, /*wants_remainder=*/false) * grid.step +
               grid.origin;
      });
}

Binding bind_move(const Call& call, Move move) {
  const DataType& type = call.type();
  const bool adds = move == &Calendar::add;
  if (adds ? !is_instant(type) : !type.is_temporal()) call.refuse();
  if (call.type(1) != String && !call.type(1).is_null()) refuse_with<SchemaError>(call);
  if (const auto step = fixed_ticks(call)) return move_by_ticks(call, *step);
  const auto kernel = [type, move](Columns columns) {
    Calendar calendar(type);
    const TextRows texts(columns[1]);
    std::optional<std::string_view> parsed;
    Interval interval;
    const auto parse = [&](size_t row) {
      parsed = texts[row];
      interval = Interval::parse(*parsed);
      if (interval.steps != 0 || (interval.months != 0 && !is_instant(type)))
        fail<InvalidOperationError>("'{}' is no length of time for {}", *parsed, type.to_string());
    };
    if (move != &Calendar::add && type != Time && columns[1].is_constant() &&
        !columns[1].may_have_nulls() && columns[0].null_count() < columns[0].size()) {
      parse(0);
      if (const auto grid = calendar.grid_of(interval)) {
        const auto snap = type == Date ? snap_to_grid<int32_t> : snap_to_grid<int64_t>;
        if (Column snapped = snap(columns[0], *grid, move == &Calendar::round)) return snapped;
      }
    }
    return map_ticks(columns, type, [&](size_t row, int64_t ticks) {
      if (!parsed || (columns[1].is_flat() && *parsed != texts[row])) parse(row);
      const int64_t moved = (calendar.*move)(ticks, interval);
      return type == Time ? moved % kNanosecondsPerDay : moved;
    });
  };
  return {type, kernel, {type, String}, /*fallible=*/true};
}

Binding bind_month_edge(const Call& call) {
  const DataType& type = call.type();
  if (!is_instant(type)) call.refuse();
  const auto kernel = [type, to_end = call.name == "dt.month_end"](Columns columns) {
    Calendar calendar(type);
    return map_ticks(columns, type, [&](size_t, int64_t ticks) {
      const CivilDate date =
          civil_from_days(floor_divide(calendar.to_local(ticks), calendar.ticks_per_day()));
      const int32_t day = to_end ? days_in_month(date.year, date.month) : 1;
      return calendar.add(ticks, {.days = day - date.day});
    });
  };
  return {.type = type, .implementation = kernel, .fallible = true};
}

DataType with_zone_option(const Call& call) {
  if (call.type().id() != TypeId::Datetime) call.refuse();
  return Datetime(call.type().time_unit(),
                  TimeZone::canonical_name(call.options.get<std::string>("time_zone")));
}

Binding bind_replace_time_zone(const Call& call) {
  const DataType type = with_zone_option(call);
  // Each value knows which of two equal local times it is.
  if (type == call.type() && call.arguments[1].literal == Scalar("raise")) {
    return rewrite(make_argument(0));
  }
  const bool null_if_skipped = call.options.choice("non_existent") == 1;
  const auto kernel = [=](Columns columns) {
    return localize(local_times(flatten(columns[0])), type, columns[1], null_if_skipped);
  };
  return {type, kernel, {call.type(), String}, !TimeZone::named(type.time_zone()).is_utc()};
}

// Asks a zone once for each of its periods, as asking takes a search and a calendar.
class StandardOffsets {
 public:
  explicit StandardOffsets(const TimeZone& zone) : zone_(zone), table_(zone.period_table()) {}

  int32_t at(int64_t instant) {
    const TimeZone::Period* period = table_.find(instant);
    if (period == nullptr) return zone_.standard_offset_at(instant);
    Known& known = by_period_[period - table_.periods.data()];
    if (!std::exchange(known.is_asked, true)) {
      // A country can change its standard time during summer time, and leave the clocks alone.
      constexpr int64_t kFar = int64_t{1} << 33;
      known.offset = zone_.standard_offset_at(std::max(period->begin, -kFar));
      known.holds = known.offset == zone_.standard_offset_at(std::min(period->end - 1, kFar));
    }
    return known.holds ? known.offset : zone_.standard_offset_at(instant);
  }

 private:
  struct Known {
    bool is_asked = false;
    bool holds = false;  // For all of the period.
    int32_t offset = 0;
  };

  const TimeZone& zone_;
  const TimeZone::PeriodTable& table_;
  std::vector<Known> by_period_{table_.periods.size()};
};

Binding bind_utc_offset(const Call& call) {
  if (call.type().id() != TypeId::Datetime || call.type().time_zone().empty()) call.refuse();
  const DataType type = Duration(TimeUnit::Milliseconds);
  return {type, [type, is_base = call.name == "dt.base_utc_offset"](Columns columns) {
            ZoneClock clock(columns[0].type());
            StandardOffsets offsets(clock.zone());
            return map_ticks(columns, type, [&](size_t, int64_t ticks) {
              const int64_t base = offsets.at(floor_divide(ticks, clock.per_second()));
              return (is_base ? base : clock.offset_at(ticks) - base) * 1'000;
            });
          }};
}

Binding bind_cast_time_unit(const Call& call) {
  const DataType& type = call.type();
  const TimeUnit unit = time_unit_option(call.options);
  if (type.id() == TypeId::Duration) return rewrite(make_cast(make_argument(0), Duration(unit)));
  if (type.id() != TypeId::Datetime) refuse_with<ComputeError>(call);
  return rewrite(make_cast(make_argument(0), Datetime(unit, type.time_zone())));
}

Binding bind_combine(const Call& call) {
  if (!is_instant(call.type()) || (call.type(1) != Time && !call.type(1).is_null()))
    refuse_with<ComputeError>(call);
  const TimeUnit unit = time_unit_option(call.options);
  const ExprPtr local =
      make_expr("add", {make_cast(make_expr("dt.date", {make_argument(0)}), Datetime(unit)),
                        make_cast(make_argument(1), Duration(unit))});
  return rewrite(make_expr("dt.replace_time_zone", {local, make_literal("raise")},
                           {{"time_zone", call.type().time_zone()}}));
}

// The first instant of a Date in a zone. Milliseconds reach every Date.
Binding bind_start_of_day(const Call& call) {
  if (call.type() != Date) call.refuse();
  const DataType type =
      Datetime(TimeUnit::Milliseconds, call.options.get<std::string>("time_zone"));
  return {type, [type](Columns columns) {
            Calendar calendar(type);
            return map_ticks(columns, type, [&](size_t, int64_t day) {
              return calendar.first_reaching(int128_t{day} * calendar.ticks_per_day());
            });
          }};
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add_move = [&](const char* name, Move move) {
    registry.add(
        name, 2, [move](const Call& call) { return bind_move(call, move); }, kPropagatesNulls);
  };
  add_move("dt.offset_by", &Calendar::add);
  add_move("dt.truncate", &Calendar::truncate);
  add_move("dt.round", &Calendar::round);
  registry.add("dt.month_start", 1, bind_month_edge, kPropagatesNulls);
  registry.add("dt.month_end", 1, bind_month_edge, kPropagatesNulls);
  registry.add("dt.convert_time_zone", 1,
               [](const Call& call) {
                 if (call.type().id() != TypeId::Datetime) refuse_with<ComputeError>(call);
                 const DataType type = with_zone_option(call);
                 return Binding{
                     type, unary([type](const Column& column) { return column.relabel(type); })};
               },
               {.options = {{"time_zone", ""}}, .properties = kPropagatesNulls});
  registry.add("dt.replace_time_zone", 2, bind_replace_time_zone,
               {.options = {{"time_zone", ""}, one_of("non_existent", {"raise", "null"})},
                .properties = kPropagatesNulls});
  registry.add("dt.base_utc_offset", 1, bind_utc_offset, kPropagatesNulls);
  registry.add("dt.dst_offset", 1, bind_utc_offset, kPropagatesNulls);
  registry.add("dt.cast_time_unit", 1, bind_cast_time_unit,
               {.options = {common_options::time_unit("us")}, .properties = kPropagatesNulls});
  registry.add("start_of_day", 1, bind_start_of_day,
               {.options = {required("time_zone", OptionKind::Text)},
                .properties = kPropagatesNulls | kInternal});
  registry.add("dt.combine", 2, bind_combine,
               {.options = {common_options::time_unit("us")}, .properties = kPropagatesNulls});
});

}  // namespace
}  // namespace frazil
