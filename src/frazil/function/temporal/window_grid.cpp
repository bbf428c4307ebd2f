// The regular windows of group_by_dynamic and upsample. Values are Datetime or Int64.
//
//   first_window(earliest)        the start of the first window
//   window_starts(value, first)   the starts of the windows that hold the value: a list, or with
//                                 `is_single` one or null. Without `first` they go back for ever.
//   window_end(start)
//   grid_points(first, last)      the list from `first` in steps of `every`, up to `last`
#include "frazil/column/gather.h"
#include "frazil/function/closed_ends.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/temporal/interval.h"

namespace frazil {
namespace {

class Grid {
 public:
  explicit Grid(const Call& call)
      : calendar_(call.type()),
        every_(Interval::parse(call.options.get<std::string>("every"))),
        period_(call.options.has("period")
                    ? Interval::parse(call.options.get<std::string>("period"))
                    : every_),
        offset_(Interval::parse(call.options.get<std::string>("offset", "0ns"))),
        start_by_(call.options.choice(
            "start_by", {"window", "datapoint", "monday", "tuesday", "wednesday", "thursday",
                         "friday", "saturday", "sunday"})),
        ends_(call.options, ClosedEnds::Side::Left) {
    step_ = calendar_.add(0, every_) - calendar_.add(0, Interval());
    if (step_ <= 0)
      fail<ComputeError>("'every' is shorter than one step of {}", call.type().to_string());
  }

  int64_t first_start(int64_t earliest) {
    if (start_by_ == kDatapoint) return earliest;
    int64_t start = calendar_.truncate(earliest, every_);
    if (start_by_ > kDatapoint && every_.weeks != 0) {
      start = calendar_.truncate(earliest, {.weeks = 1});
      start = calendar_.add(start, {.days = static_cast<int64_t>(start_by_ - kDatapoint - 1)});
    }
    start = calendar_.add(start, offset_);
    return this->start(start, std::min<int64_t>(0, last_number(start, earliest)));
  }

  int64_t start(int64_t first, int64_t number) {
    return calendar_.add(first, every_.times(number));
  }
  int64_t end(int64_t start) { return calendar_.add(start, period_); }
  bool has_begun(int64_t start, int64_t value) const {
    return ends_.has_start ? start <= value : start < value;
  }
  bool has_ended(int64_t end, int64_t value) const {
    return ends_.has_end ? end < value : end <= value;
  }

  // The number of the last window that has begun by `value`.
  int64_t last_number(int64_t first, int64_t value) {
    auto number = static_cast<int64_t>((int128_t{value} - first) / step_);
    // Months differ in length, so a far guess is corrected by another.
    if (every_.months != 0) number += (value - start(first, number)) / step_;
    while (!has_begun(start(first, number), value)) --number;
    while (has_begun(start(first, number + 1), value)) ++number;
    return number;
  }

 private:
  static constexpr size_t kDatapoint = 1;

  Calendar calendar_;
  Interval every_;
  Interval period_;
  Interval offset_;
  size_t start_by_;
  ClosedEnds ends_;
  int64_t step_;  // About the ticks in `every`.
};

// Values mostly ascend, so the last window that was found is tried first.
class WindowFinder {
 public:
  explicit WindowFinder(const Call& call)
      : grid_(call), type_(call.type()), is_single_(call.options.get<bool>("is_single")) {}

  Column operator()(Columns arguments) {
    const Column values = flatten(arguments[0]);
    const Column firsts = arguments.size() > 1 ? flatten(arguments[1]) : Column();
    const auto* ticks = values.values<int64_t>();
    const int64_t* origins = firsts ? firsts.values<int64_t>() : nullptr;
    const Bitmap valid = firsts ? joint_validity({{values, firsts}}) : values.validity();
    Vector<int64_t> starts(is_single_ ? values.size() : 0);
    Vector<int64_t> offsets(1, 0);
    const auto find = [&](size_t row) {
      if (valid && !valid[row]) return false;
      const int64_t value = ticks[row];
      if (!is_known_ || (origins != nullptr && origins[row] != first_) ||
          !grid_.has_begun(start_, value) || grid_.has_begun(next_start_, value)) {
        move_to(value, origins != nullptr ? origins[row]
                       : is_known_        ? first_
                                          : grid_.first_start(value));
      }
      return (origins == nullptr || number_ >= 0) && !grid_.has_ended(end_, value);
    };
    if (is_single_) {
      const Bitmap found = Bitmap::from_test(values.size(), [&](size_t row) {
        const bool is_found = find(row);
        starts[row] = start_;
        return is_found;
      });
      return Column::of_values(type_, starts.release(),
                               found.count_set(values.size()) < values.size() ? found : Bitmap());
    }
    for (size_t row = 0; row < values.size(); ++row) {
      for (int64_t number = find(row) ? number_ : -1; number >= 0; --number) {
        const int64_t start = grid_.start(first_, number);
        if (grid_.has_ended(grid_.end(start), ticks[row])) break;
        starts.push_back(start);
      }
      offsets.push_back(static_cast<int64_t>(starts.size()));
    }
    return Column::of_lists(List(type_), offsets.release(),
                            Column::of_values(type_, starts.release()));
  }

 private:
  void move_to(int64_t value, int64_t first) {
    first_ = first;
    number_ = grid_.last_number(first, value);
    start_ = grid_.start(first, number_);
    next_start_ = grid_.start(first, number_ + 1);
    end_ = grid_.end(start_);
    is_known_ = true;
  }

  Grid grid_;
  DataType type_;
  bool is_single_;
  bool is_known_ = false;
  int64_t first_ = 0;
  int64_t number_ = 0;
  int64_t start_ = 0;
  int64_t next_start_ = 0;
  int64_t end_ = 0;
};

Binding bind_bound(const Call& call) {
  const auto kernel = [grid = Grid(call),
                       is_end = call.name == "window_end"](Columns arguments) mutable {
    const Column& values = arguments[0];
    const auto* ticks = values.values<int64_t>();
    Vector<int64_t> bounds(values.size(), 0);
    for (size_t row = 0; row < values.size(); ++row) {
      if (values.is_valid(row))
        bounds[row] = is_end ? grid.end(ticks[row]) : grid.first_start(ticks[row]);
    }
    return Column::of_values(values.type(), bounds.release(), values.validity());
  };
  return {.type = call.type(), .implementation = kernel, .fallible = true};
}

Binding bind_grid_points(const Call& call) {
  const auto kernel = [grid = Grid(call), type = call.type()](Columns arguments) mutable {
    const Column firsts = flatten(arguments[0]);
    const Column lasts = flatten(arguments[1]);
    Vector<int64_t> points;
    Vector<int64_t> offsets(1, 0);
    for (size_t row = 0; row < firsts.size(); ++row) {
      if (firsts.is_valid(row) && lasts.is_valid(row)) {
        const int64_t first = firsts.values<int64_t>()[row];
        const int64_t count = grid.last_number(first, lasts.values<int64_t>()[row]) + 1;
        if (static_cast<size_t>(count) > kMaxColumnRows)
          fail<ComputeError>("'every' would make {} rows, and at most {} can be made", count,
                             kMaxColumnRows);
        int64_t* out = points.extend(count);
        for (int64_t i = 0; i < count; ++i) out[i] = grid.start(first, i);
      }
      offsets.push_back(static_cast<int64_t>(points.size()));
    }
    return Column::of_lists(List(type), offsets.release(),
                            Column::of_values(type, points.release()));
  };
  return {.type = List(call.type()), .implementation = kernel, .fallible = true};
}

Binding bind_window_starts(const Call& call) {
  return {.type = call.options.get<bool>("is_single") ? call.type() : List(call.type()),
          .implementation = WindowFinder(call),
          .fallible = true};
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const char* name, Arity arity, Binding (*bind)(const Call&)) {
    registry.add(name, arity, [bind](const Call& call) {
      for (const Argument& argument : call.arguments) {
        if (argument.type != call.type() ||
            (argument.type != Int64 && argument.type.id() != TypeId::Datetime))
          call.refuse();
      }
      return bind(call);
    });
  };
  add("first_window", 1, bind_bound);
  add("window_end", 1, bind_bound);
  add("window_starts", {1, 2}, bind_window_starts);
  add("grid_points", 2, bind_grid_points);
});

}  // namespace
}  // namespace frazil
