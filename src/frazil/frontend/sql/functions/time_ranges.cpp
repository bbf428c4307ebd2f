// "sql_time_ranges": for each row, the instants from a start to an end. Unlike the engine's ranges,
// each is one step after the one before, and the step is an argument, which may be negative.
#include "frazil/base/check.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/segments.h"
#include "frazil/function/temporal/interval.h"

namespace frazil::sql_frontend {
namespace {

// The arguments are the start, the end, and the step's months, days and nanoseconds.
Column stepped_ranges(Columns columns, bool has_end) {
  const DataType& type = columns[0].type();
  const Rows<int64_t> starts(columns[0]);
  const Rows<int64_t> ends(columns[1]);
  const Rows<int64_t> months(columns[2]);
  const Rows<int64_t> days(columns[3]);
  const Rows<int128_t> times(columns[4]);
  const Bitmap valid = joint_validity(columns);
  const int64_t tick = kNanosecondsPerDay / ticks_per_day(type);
  Calendar calendar(type);
  Vector<int64_t> offsets(columns[0].size() + 1, 0);
  Vector<int64_t> values;
  const auto append_range = [&](size_t row) {
    const Interval step{
        .months = months[row], .days = days[row], .nanoseconds = times[row] / tick * tick};
    const bool rises = step.months > 0 || step.days > 0 || step.nanoseconds > 0;
    if (rises == step.is_negative())
      fail<InvalidOperationError>(
          "the step of a range cannot be zero, nor have parts of both signs");
    const int128_t longest =
        (int128_t{step.months} * 31 + step.days) * ticks_per_day(type) + step.nanoseconds / tick;
    check_row_count(std::max<int128_t>((int128_t{ends[row]} - starts[row]) / longest, 0) +
                    values.size());
    for (int64_t value = starts[row]; value == ends[row] ? has_end : (value < ends[row]) == rises;
         value = calendar.add(value, step)) {
      values.push_back(value);
      if (values.size() % kRowsBetweenStops == 0) check_stop();
    }
  };
  for (size_t row = 0; row < columns[0].size(); ++row) {
    if (!valid || valid[row]) append_range(row);
    offsets[row + 1] = static_cast<int64_t>(values.size());
  }
  return Column::of_lists(List(type), offsets.release(), Column::of_values(type, values.release()),
                          valid);
}

Binding bind_stepped_ranges(const Call& call) {
  const DataType& type = call.type();
  if (type.id() != TypeId::Datetime) call.refuse();
  const auto kernel = [has_end = call.options.get<bool>("has_end")](Columns columns) {
    return stepped_ranges(columns, has_end);
  };
  return {List(type), kernel, {type, type, Int64, Int64, Int128}, /*fallible=*/true};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("sql_time_ranges", 5, bind_stepped_ranges,
               {.options = {{"has_end", true}}, .properties = kPropagatesNulls | kInternal});
});

}  // namespace
}  // namespace frazil::sql_frontend
