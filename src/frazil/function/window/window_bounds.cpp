#include "frazil/function/window/window_bounds.h"

#include "frazil/function/cast.h"
#include "frazil/function/long_loops.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/temporal/interval.h"
#include "frazil/time/calendar.h"

namespace frazil {
namespace {

// In ticks: no window of this period is shorter.
int64_t shortest_length(const Interval& period, const Calendar& calendar) {
  if (period.steps != 0) return period.steps;
  const int128_t days = int128_t{period.months} * 28 + int128_t{period.weeks} * 7 + period.days;
  // A change of clocks makes a day shorter.
  const int128_t ticks = days * calendar.ticks_per_day() * 7 / 8 +
                         period.nanoseconds / (kNanosecondsPerDay / calendar.ticks_per_day());
  return static_cast<int64_t>(std::clamp<int128_t>(ticks, 1, INT64_MAX));
}

}  // namespace

Column Windows::to_positions(const Column& by_row) const {
  return order.empty() ? by_row : gather(by_row, order);
}

Column Windows::to_rows(const Column& by_position) const {
  if (order.empty()) return by_position;
  const Column by_row = gather(by_position, inverse_order(order));
  return has_window ? by_row.keep_valid(has_window) : by_row;
}

std::optional<Binding> bind_empty_window(const Call& call) {
  const Option* size = call.options.find("window_size");
  if (size == nullptr || *size != Option(0)) return std::nullopt;
  if (call.options.get_or<int64_t>("min_samples", 0) != 0) return std::nullopt;
  std::vector<ExprPtr> arguments = all_arguments(call);
  const ExprPtr never = make_expr(
      "and", {make_expr("is_null", {arguments[0]}), make_expr("is_not_null", {arguments[0]})});
  arguments[0] = make_expr("keep_where", {arguments[0], never});
  Options options = call.options.given();
  options.set("window_size", 1);
  options.set("min_samples", 0);
  return rewrite(make_expr(std::string(call.name), arguments, options));
}

WindowPlan::WindowPlan(const Call& call) {
  const DeclaredOptions& options = call.options;
  if (call.name.ends_with("_by")) {
    period_ = options.get<std::string>("window_size");
    offset_ = options.get_or<std::string>("offset", "");
    ends_ = ClosedEnds(options);
    refuses_nulls_ = options.get<bool>("refuses_nulls");
    const Interval period = Interval::parse(period_);
    // Such a window ends at its own row, though a month back and a month on may not lead there.
    if (offset_ == "-" + period_) offset_.clear();
    const DataType& index = call.arguments.back().type;
    if (period.is_zero() || period.is_negative()) {
      fail<InvalidOperationError>("`window_size` must be strictly positive, not '{}'", period_);
    }
    if (!(period.steps != 0 ? index.is_integer() : index.is_temporal())) {
      fail<InvalidOperationError>("a window of '{}' does not suit an index of type {}", period_,
                                  index.to_string());
    }
    // A Date counts in finer steps, so that a window may be part of a day.
    tick_type_ = index == Date        ? Datetime(TimeUnit::Milliseconds)
                 : index.is_integer() ? Int64
                                      : index;
  } else {
    const auto size = options.get<int64_t>("window_size");
    if (size <= 0) fail<InvalidOperationError>("`window_size` must be positive, not {}", size);
    size_ = size;
    after_ = options.get<bool>("center") ? (size_ - 1) / 2 : 0;
  }
  const auto least = has_index() ? options.get<int64_t>("min_samples")
                                 : options.get_or("min_samples", static_cast<int64_t>(size_));
  if (least < 0 || (!has_index() && static_cast<size_t>(least) > size_)) {
    fail<InvalidOperationError>("`min_samples` ({}) should be <= `window_size`, and not negative",
                                least);
  }
  min_samples_ = least;
}

std::vector<double> WindowPlan::weights(const DeclaredOptions& options) const {
  std::vector<double> weights = options.given().list<double>("weights");
  if (options.has("weights") && has_index())
    fail<InvalidOperationError>("a window by an index cannot have weights");
  if (options.has("weights") && weights.size() != size_) {
    fail<InvalidOperationError>("a window of {} rows cannot have {} weights", size_,
                                weights.size());
  }
  return weights;
}

Windows WindowPlan::windows(Segments arguments, bool with_splits) const {
  const Segmented& input = arguments[0];
  if (has_index()) {
    return by_index({flatten(broadcast_to(arguments.back(), input.offsets)), input.offsets},
                    with_splits);
  }
  Windows windows{Vector<uint32_t>(input.values.size()), Vector<uint32_t>(input.values.size())};
  for (size_t segment = 0; segment < input.count(); ++segment) {
    const size_t start = input.start(segment);
    const size_t end = input.start(segment + 1);
    long_range(start, end, [&](size_t row) {
      windows.starts[row] = static_cast<uint32_t>(row - std::min(before(), row - start));
      windows.ends[row] = static_cast<uint32_t>(std::min(row + 1 + after_, end));
    });
  }
  return windows;
}

Binding WindowPlan::in_pieces(Binding binding) const {
  if (!has_index())
    return frazil::in_pieces(std::move(binding), {Piecewise::Reach{before(), after_}});
  const auto bounds = [plan = *this](int64_t first, int64_t last) {
    Calendar calendar(plan.tick_type_);
    const Interval period = Interval::parse(plan.period_);
    const Interval offset = plan.offset_.empty() ? period.times(-1) : Interval::parse(plan.offset_);
    // Month ends and clock changes can swap the order of two bounds that are up to this far apart.
    const Interval slack{.days = period.follows_calendar() || offset.follows_calendar() ? 3 : 0};
    const int64_t high =
        plan.offset_.empty() ? last : calendar.add(calendar.add(last, offset), period);
    return std::pair(calendar.add(calendar.add(first, offset), slack.times(-1)),
                     calendar.add(high, slack));
  };
  const auto ticks = [plan = *this](const Column& index) { return plan.ticks_of(index); };
  return frazil::in_pieces(std::move(binding),
                           {.way = Piecewise::IndexReach{ticks, bounds}, .follows_index = true});
}

Column WindowPlan::ticks_of(const Column& index) const {
  if (refuses_nulls_ && index.null_count() > 0) {
    fail<ComputeError>("null values in the index of `rolling` are not supported: fill them");
  }
  return flatten(cast_column(index, tick_type_));
}

Windows WindowPlan::by_index(const Segmented& index, bool with_splits) const {
  Column ticks = ticks_of(index.values);
  Windows windows{Vector<uint32_t>(ticks.size()), Vector<uint32_t>(ticks.size())};
  if (ticks.null_count() > 0) windows.has_window = ticks.validity();
  for (size_t segment = 0; segment < index.count() && windows.order.empty(); ++segment) {
    const int64_t* first = ticks.values<int64_t>() + index.start(segment);
    if (windows.has_window || !std::is_sorted(first, first + index.length(segment))) {
      windows.order = sort_within(index.offsets, {ticks}, {{}});
    }
  }
  ticks = windows.to_positions(ticks);
  const auto* values = ticks.values<int64_t>();
  Calendar calendar(tick_type_);
  const Interval period = Interval::parse(period_);
  const Interval offset = offset_.empty() ? period.times(-1) : Interval::parse(offset_);
  // Away from the ends of Int64, a fixed length is a plain addition.
  const bool is_fixed = !offset.follows_calendar() && !period.follows_calendar();
  const int64_t to_low = is_fixed ? calendar.add(0, offset) : 0;
  const auto low_of = [&](int64_t value) {
    int64_t low = 0;
    return is_fixed && !__builtin_add_overflow(value, to_low, &low) ? low
                                                                    : calendar.add(value, offset);
  };
  const auto high_of = [&](int64_t value, int64_t low) {
    return offset_.empty() ? value : calendar.add(low, period);
  };
  if (with_splits) windows.splits.resize(ticks.size());
  const int64_t grid = with_splits ? shortest_length(period, calendar) : 1;
  for (size_t segment = 0; segment < index.count(); ++segment) {
    uint32_t first = index.offsets[segment];
    const uint32_t last = index.offsets[segment + 1];
    for (; windows.has_window && first < last && !ticks.is_valid(first); ++first) {
      windows.starts[first] = windows.ends[first] = first;
      if (with_splits) windows.splits[first] = first;
    }
    // Calendar steps do not quite keep order, so a bound may also move back.
    const auto seek = [&](uint32_t& row, int64_t bound, bool past_equal) {
      const auto is_before = [&](int64_t value) {
        return past_equal ? value <= bound : value < bound;
      };
      // A bound mostly moves a few rows, which are counted so as not to guess how many.
      constexpr uint32_t kStep = 4;
      if (last - row >= kStep) {
        const int64_t* next = values + row;
        row += is_before(next[0]) + is_before(next[1]) + is_before(next[2]) + is_before(next[3]);
      }
      while (row < last && is_before(values[row])) ++row;
      while (row > first && !is_before(values[row - 1])) --row;
    };
    uint32_t start = first;
    uint32_t end = first;
    uint32_t split = first;
    int128_t line = int128_t{INT64_MIN} - grid;
    for (uint32_t row = first; row < last; ++row) {
      if ((row + 1) % kRowsBetweenStops == 0) check_stop();
      const int64_t low = low_of(values[row]);
      seek(start, low, !ends_.has_start);
      seek(end, high_of(values[row], low), ends_.has_end);
      windows.starts[row] = start;
      windows.ends[row] = std::max(start, end);
    }
    for (uint32_t row = first; with_splits && row < last; ++row) {
      if ((row + 1) % kRowsBetweenStops == 0) check_stop();
      const int64_t high = high_of(values[row], low_of(values[row]));
      // The split is at the last multiple of the grid that the window reaches.
      if (high < line || high >= line + grid) {
        const int64_t past = high % grid;
        line = int128_t{high} - (past < 0 ? past + grid : past);
        seek(split, static_cast<int64_t>(std::max<int128_t>(line, INT64_MIN)), false);
      }
      windows.splits[row] = std::clamp(split, windows.starts[row], windows.ends[row]);
    }
  }
  return windows;
}

}  // namespace frazil
