// The regular windows of group_by_dynamic and upsample. Values are Datetime or Int64.
//
//   window_starts(value, earliest)  the starts of the windows that hold the value: a list, or with
//                                   `is_single` one or null
//   window_pane(value, earliest)    the least value that is in the same windows; null if in none
//   window_end(start, earliest)
//   grid_points(first, last)        the list from `first` in steps of `every`, up to `last`
//
// `earliest` is the first value of the group. Where the windows do not depend on it, any value
// serves, and `window_starts` may go without: they then go back for ever.
#include "frazil/column/gather.h"
#include "frazil/function/closed_ends.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/temporal/instants.h"
#include "frazil/function/temporal/interval.h"

namespace frazil {
namespace {

Interval sum_of(const Interval& a, const Interval& b) {
  Interval sum;
  if (__builtin_add_overflow(a.months, b.months, &sum.months) ||
      __builtin_add_overflow(a.weeks, b.weeks, &sum.weeks) ||
      __builtin_add_overflow(a.days, b.days, &sum.days) ||
      __builtin_add_overflow(a.nanoseconds, b.nanoseconds, &sum.nanoseconds) ||
      __builtin_add_overflow(a.steps, b.steps, &sum.steps)) {
    fail<ComputeError>("a window lies beyond the range of its type");
  }
  return sum;
}

// Every bound is measured from one origin, never from another bound: a short month or a change of
// the clocks then moves no other bound, and a window of `every` ends exactly where the next starts.
class Grid {
 public:
  explicit Grid(const Call& call)
      : calendar_(call.type()),
        clock_type_(Datetime(call.type().time_unit())),
        tick_(kNanosecondsPerDay / calendar_.ticks_per_day()),
        every_(interval(call, "every", {})),
        period_(interval(call, "period", every_)),
        offset_(interval(call, "offset", {})),
        start_by_(call.options.choice("start_by")),
        ends_(call.options) {
    step_ = calendar_.add(0, every_) - calendar_.add(0, Interval());
    if (step_ <= 0)
      fail<ComputeError>("'every' is shorter than one step of {}", call.type().to_string());
  }

  // Lays the windows out for a group, and returns the number of its first.
  int64_t place(int64_t earliest) {
    origin_ = earliest;
    local_origin_ = calendar_.to_local(earliest);
    shift_ = {};
    if (start_by_ == kDatapoint) return 0;
    if (!every_.follows_calendar()) {
      origin_ = calendar_.add(calendar_.truncate(earliest, every_), offset_);
    } else {
      place_on_clocks();
    }
    return std::min<int64_t>(0, last_number(earliest));
  }

  int64_t start(int64_t number) { return bound(every_.times(number)); }
  int64_t end(int64_t number) {
    const bool is_in_like_units = period_.months != 0
                                      ? every_.months != 0
                                      : !period_.follows_calendar() || every_.follows_calendar();
    return is_in_like_units ? bound(sum_of(every_.times(number), period_))
                            : calendar_.add(start(number), period_);
  }
  bool has_begun(int64_t start, int64_t value) const {
    return ends_.has_start ? start <= value : start < value;
  }
  bool has_ended(int64_t end, int64_t value) const {
    return ends_.has_end ? end < value : end <= value;
  }

  int64_t least_after_start(int64_t start) const { return start + (ends_.has_start ? 0 : 1); }
  int64_t least_after_end(int64_t end) const { return end + (ends_.has_end ? 1 : 0); }

  // The number of the last window that has begun by `value`.
  int64_t last_number(int64_t value) {
    return last_where(value, [&](int64_t start) { return has_begun(start, value); });
  }
  int64_t number_of(int64_t start) {
    return last_where(start, [&](int64_t other) { return other <= start; });
  }

 private:
  static constexpr size_t kDatapoint = 1;

  // In whole ticks, so that its multiples are evenly spaced.
  Interval interval(const Call& call, const char* name, const Interval& fallback) const {
    if (!call.options.has(name)) return fallback;
    Interval parsed = Interval::parse(call.options.get<std::string>(name));
    parsed.nanoseconds -= parsed.nanoseconds % tick_;
    return parsed;
  }

  // The offset counts on the clocks too, so that "6h" is six o'clock on every day.
  void place_on_clocks() {
    Calendar clocks(clock_type_);
    if (start_by_ > kDatapoint && every_.weeks != 0) {
      local_origin_ = clocks.add(clocks.truncate(local_origin_, {.weeks = 1}),
                                 {.days = static_cast<int64_t>(start_by_ - kDatapoint - 1)});
    } else {
      local_origin_ = clocks.truncate(local_origin_, every_);
    }
    // Months are counted from the first of a month, and only then moved by the offset.
    if (every_.months != 0) {
      shift_ = offset_;
    } else {
      local_origin_ = clocks.add(local_origin_, offset_);
    }
    origin_ = calendar_.first_reaching(local_after({}));
  }

  int128_t local_after(const Interval& distance) const {
    return calendar_.add_to_local(local_origin_, sum_of(shift_, distance)) +
           shift_.nanoseconds / tick_;
  }

  int64_t bound(const Interval& distance) {
    const int64_t on_clocks =
        distance.follows_calendar() ? calendar_.first_reaching(local_after(distance)) : origin_;
    return calendar_.add(on_clocks, {.nanoseconds = distance.nanoseconds, .steps = distance.steps});
  }

  template <typename Test>
  int64_t last_where(int64_t value, const Test& holds_for_start) {
    auto number = static_cast<int64_t>((int128_t{value} - origin_) / step_);
    // Months differ in length, so a far guess is corrected by another.
    if (every_.months != 0) number += (value - start(number)) / step_;
    while (!holds_for_start(start(number))) --number;
    while (holds_for_start(start(number + 1))) ++number;
    return number;
  }

  Calendar calendar_;
  DataType clock_type_;  // Without the zone.
  int64_t tick_;         // In nanoseconds.
  Interval every_;
  Interval period_;
  Interval offset_;
  size_t start_by_;
  ClosedEnds ends_;
  int64_t step_;  // About the ticks in `every`.

  int64_t origin_ = 0;  // The start of window 0.
  int64_t local_origin_ = 0;
  Interval shift_;  // From `local_origin_` to the start of window 0, on the clocks.
};

// Values mostly ascend, so the last window that was found is tried first.
class WindowFinder {
 public:
  explicit WindowFinder(const Call& call)
      : grid_(call),
        type_(call.type()),
        finds_panes_(call.name == "window_pane"),
        is_single_(gives_one_value(call)) {}

  static bool gives_one_value(const Call& call) {
    return call.name == "window_pane" || call.options.get<bool>("is_single");
  }

  Column operator()(Columns arguments) {
    const Column values = flatten(arguments[0]);
    const Column firsts = arguments.size() > 1 ? flatten(arguments[1]) : Column();
    const auto* ticks = values.values<int64_t>();
    const int64_t* earliest = firsts ? firsts.values<int64_t>() : nullptr;
    const Bitmap valid = firsts ? joint_validity({{values, firsts}}) : values.validity();
    Vector<int64_t> starts(is_single_ ? values.size() : 0);
    Vector<int64_t> offsets(1, 0);
    const auto find = [&](size_t row) {
      if (valid && !valid[row]) return false;
      const int64_t value = ticks[row];
      if (!is_placed_ || (earliest != nullptr && earliest[row] != earliest_)) {
        earliest_ = earliest != nullptr ? earliest[row] : value;
        first_number_ = grid_.place(earliest_);
        is_placed_ = true;
        move_to(value);
      } else if (!grid_.has_begun(start_, value) || grid_.has_begun(next_start_, value)) {
        move_to(value);
      }
      return (earliest == nullptr || number_ >= first_number_) && !grid_.has_ended(end_, value);
    };
    if (is_single_) {
      const Bitmap found = Bitmap::from_test(values.size(), [&](size_t row) {
        const bool is_found = find(row);
        starts[row] = is_found && finds_panes_ ? pane_of(ticks[row]) : start_;
        return is_found;
      });
      return Column::of_values(type_, starts.release(),
                               found.count_set(values.size()) < values.size() ? found : Bitmap());
    }
    for (size_t row = 0; row < values.size(); ++row) {
      if (find(row)) append_starts(ticks[row], starts);
      offsets.push_back(static_cast<int64_t>(starts.size()));
    }
    return Column::of_lists(List(type_), offsets.release(),
                            Column::of_values(type_, starts.release()));
  }

 private:
  void move_to(int64_t value) {
    number_ = grid_.last_number(value);
    start_ = grid_.start(number_);
    next_start_ = grid_.start(number_ + 1);
    end_ = grid_.end(number_);
    earlier_.clear();
    pane_ = INT64_MAX;
  }

  int64_t pane_of(int64_t value) {
    if (value >= pane_ && !grid_.has_ended(pane_end_, value)) return pane_;
    pane_ = grid_.least_after_start(start_);
    pane_end_ = end_;
    for (int64_t number = number_ - 1; number >= first_number_; --number) {
      const int64_t end = grid_.end(number);
      if (grid_.has_ended(end, value)) return pane_ = std::max(pane_, grid_.least_after_end(end));
      pane_end_ = std::min(pane_end_, end);
    }
    return pane_;
  }

  void append_starts(int64_t value, Vector<int64_t>& starts) {
    starts.push_back(start_);
    for (int64_t number = number_ - 1; number >= first_number_; --number) {
      const auto index = static_cast<size_t>(number_ - 1 - number);
      if (index == earlier_.size()) earlier_.push_back({std::nullopt, grid_.end(number)});
      auto& [start, end] = earlier_[index];
      if (grid_.has_ended(end, value)) return;
      if (!start) start = grid_.start(number);
      // The window of a day that the zone skipped starts with the next day's.
      if (*start != starts.back()) starts.push_back(*start);
    }
  }

  Grid grid_;
  DataType type_;
  bool finds_panes_;
  bool is_single_;
  bool is_placed_ = false;
  int64_t earliest_ = 0;
  int64_t first_number_ = 0;
  int64_t number_ = 0;
  int64_t start_ = 0;
  int64_t next_start_ = 0;
  int64_t end_ = 0;
  // The last pane that was found there, and the end of the first of its windows to end.
  int64_t pane_ = INT64_MAX;
  int64_t pane_end_ = 0;
  // The starts and ends of the windows before that one, backwards, as far as values have asked.
  std::vector<std::pair<std::optional<int64_t>, int64_t>> earlier_;
};

Binding bind_window_end(const Call& call) {
  const auto kernel = [grid = Grid(call)](Columns arguments) mutable {
    const Rows<int64_t> earliest(arguments[1]);
    return map_ticks(arguments, arguments[0].type(), [&](size_t row, int64_t start) {
      grid.place(earliest[row]);
      return grid.end(grid.number_of(start));
    });
  };
  return {.type = call.type(), .implementation = kernel, .fallible = true};
}

// The points lie where `dt.offset_by` would put them.
Binding bind_grid_points(const Call& call) {
  const auto kernel = [grid = Grid(call),
                       every = Interval::parse(call.options.get<std::string>("every")),
                       type = call.type()](Columns arguments) mutable {
    const Rows<int64_t> firsts(arguments[0]);
    const Rows<int64_t> lasts(arguments[1]);
    const Bitmap valid = joint_validity(arguments);
    Calendar calendar(type);
    Vector<int64_t> points;
    Vector<int64_t> offsets(1, 0);
    for (size_t row = 0; row < arguments[0].size(); ++row) {
      if (!valid || valid[row]) {
        grid.place(firsts[row]);
        const int64_t count = grid.last_number(lasts[row]) + 1;
        if (static_cast<size_t>(count) > kMaxColumnRows)
          fail<ComputeError>("'every' would make {} rows, and at most {} can be made", count,
                             kMaxColumnRows);
        points.push_back(firsts[row]);
        // A time that the clocks skip may move back to before the last value.
        for (int64_t i = 1; i < count + (type.time_zone().empty() ? 0 : 1); ++i) {
          const int64_t point = calendar.add(firsts[row], every.times(i));
          if (point > points.back() && point <= lasts[row]) points.push_back(point);
        }
      }
      offsets.push_back(static_cast<int64_t>(points.size()));
    }
    return Column::of_lists(List(type), offsets.release(),
                            Column::of_values(type, points.release()));
  };
  return {.type = List(call.type()), .implementation = kernel, .fallible = true};
}

Binding bind_window_starts(const Call& call) {
  return {.type = WindowFinder::gives_one_value(call) ? call.type() : List(call.type()),
          .implementation = WindowFinder(call),
          .fallible = true};
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const char* name, Arity arity, Binding (*bind)(const Call&)) {
    registry.add(
        name, arity,
        [bind](const Call& call) {
          for (const Argument& argument : call.arguments) {
            if (argument.type != call.type() ||
                (argument.type != Int64 && argument.type.id() != TypeId::Datetime))
              call.refuse();
          }
          return bind(call);
        },
        {.options = common_options::window_grid() + OptionSpecs{{"is_single", OptionKind::Flag}},
         .properties = kInternal});
  };
  add("window_end", 2, bind_window_end);
  add("window_starts", {1, 2}, bind_window_starts);
  add("window_pane", 2, bind_window_starts);
  add("grid_points", 2, bind_grid_points);
});

}  // namespace
}  // namespace frazil
