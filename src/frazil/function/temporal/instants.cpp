#include "frazil/function/temporal/instants.h"

#include "frazil/column/format_value.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/scalar/zone_clock.h"

namespace frazil {

TimeUnit time_unit_option(const DeclaredOptions& options) {
  return static_cast<TimeUnit>(options.choice("time_unit"));
}

Column local_times(const Column& column) {
  const DataType& type = column.type();
  if (type.id() != TypeId::Datetime || type.time_zone().empty()) return column;
  const DataType naive = Datetime(type.time_unit());
  ZoneClock clock(type);
  if (clock.zone().is_utc()) return column.relabel(naive);
  Vector<int64_t> local(column.size());
  const Bitmap& valid = column.validity();
  const int64_t* ticks = column.values<int64_t>();
  for (size_t row = 0; row < local.size(); ++row)
    local[row] = !valid || valid[row] ? clock.to_local(ticks[row]) : 0;
  return Column::of_values(naive, local.release(), valid);
}

Column local_days(const Column& column) {
  if (column.type() == Date) return map_values<int32_t, int64_t>(column, Int64, std::identity());
  return dispatch_unit(column.type(), [&](auto per_second) {
    return map_values<int64_t, int64_t>(local_times(column), Int64, [=](int64_t ticks) {
      return floor_divide(ticks, per_second * kSecondsPerDay);
    });
  });
}

Column localize(const Column& local, const DataType& type, const Column& ambiguous,
                bool null_if_skipped) {
  using Kind = TimeZone::Instants::Kind;
  ZoneClock clock(type);
  if (clock.zone().is_utc() && !ambiguous.may_have_nulls()) return local.relabel(type);
  const Rows<int64_t> ticks(local);
  const TextRows choices(ambiguous);
  const Bitmap valid = joint_validity(std::array{local, ambiguous});
  std::string_view choice;
  return map_or_null<int64_t>(std::array{local, ambiguous}, type, [&](size_t row, int64_t& out) {
    if (valid && !valid[row]) return false;
    if (choice.data() == nullptr || !ambiguous.is_constant()) {
      choice = choices[row];
      if (choice != "raise" && choice != "earliest" && choice != "latest" && choice != "null") {
        fail<InvalidOperationError>(
            "`ambiguous` must be 'raise', 'earliest', 'latest' or 'null', not '{}'", choice);
      }
    }
    const int64_t seconds = clock.seconds_of(ticks[row]);
    const TimeZone::Instants found = clock.instants_of(seconds);
    if (found.kind == Kind::Skipped) {
      if (null_if_skipped) return false;
      fail<ComputeError>("datetime '{}' is non-existent in time zone '{}': the clocks skip it",
                         format_value(local, row), type.time_zone());
    }
    if (found.kind == Kind::Repeated && choice == "null") return false;
    if (found.kind == Kind::Repeated && choice == "raise") {
      fail<ComputeError>("datetime '{}' is ambiguous in time zone '{}': set `ambiguous`",
                         format_value(local, row), type.time_zone());
    }
    const int64_t shift =
        (found.kind == Kind::Repeated && choice == "latest" ? found.latest : found.earliest) -
        seconds;
    if (__builtin_add_overflow(ticks[row], shift * clock.per_second(), &out)) {
      fail<ComputeError>("a result is out of the range of {}", type.to_string());
    }
    return true;
  });
}

Column map_ticks(Columns columns, const DataType& type,
                 const std::function<int64_t(size_t row, int64_t ticks)>& compute) {
  const Bitmap valid = joint_validity(columns);
  const bool from_date = columns[0].type() == Date;
  const Rows<int32_t> days(columns[0]);
  const Rows<int64_t> ticks(columns[0]);
  const auto fill = [&](size_t row, auto& out) {
    if (!valid || valid[row]) out = compute(row, from_date ? days[row] : ticks[row]);
    return true;
  };
  return type == Date ? map_or_null<int32_t>(columns, type, fill)
                      : map_or_null<int64_t>(columns, type, fill);
}

}  // namespace frazil
