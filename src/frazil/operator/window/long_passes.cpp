// Calls that take one pass over their arguments, or none.
#include <algorithm>
#include <map>
#include <mutex>

#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/expr/binder.h"
#include "frazil/function/overflow.h"
#include "frazil/function/segments.h"
#include "frazil/operator/window/long_calls.h"

namespace frazil {

BoundPtr keep_running(LongSegment& segment, const Bound& call, const Piecewise::Running& running) {
  const Pieces bounds = segment.cut(call.arguments);
  return segment.keep(call.type, [&](const LongSegment::Add& add) {
    Elementwise kernel = running.kernel;
    for (size_t done = 0, pieces = bounds.size() - 1; done < pieces; ++done) {
      const size_t i = running.backward ? pieces - 1 - done : done;
      Batch arguments = segment.read(call.arguments, bounds[i], bounds[i + 1] - bounds[i]);
      for (Column& column : arguments.columns) column = flatten(column);
      add(bounds[i], kernel(arguments.columns));
    }
  });
}

BoundPtr keep_streamed(LongSegment& segment, const Bound& call, std::span<const BoundPtr> inputs,
                       const Piecewise::Streamed& streamed) {
  const Pieces bounds = segment.cut(inputs);
  return segment.keep(call.type, [&](const LongSegment::Add& add) {
    auto kernel = streamed.kernel;
    for (size_t i = 0; i + 1 < bounds.size(); ++i) {
      const Batch rows = segment.read(inputs, bounds[i], bounds[i + 1] - bounds[i]);
      std::vector<Segmented> piece;
      for (const BoundPtr& input : inputs) {
        const bool is_scalar = input->length == ResultLength::One;
        piece.push_back(as_one_segment(flatten(
            is_scalar ? segment.read({&input, 1}, 0, 1).columns[0] : rows.columns[piece.size()])));
      }
      add(bounds[i], kernel(piece, /*is_last=*/i + 2 == bounds.size()));
    }
  });
}

BoundPtr keep_separable(LongSegment& segment, const BoundPtr& call) {
  const Pieces pieces = segment.cut(call->arguments);
  return segment.keep(call->type, [&](const LongSegment::Add& add) {
    for_each_piece(pieces, [&](size_t first, size_t count) {
      add(first, segment.evaluate(call, first, count).values);
    });
  });
}

BoundPtr keep_spliced(LongSegment& segment, const Bound& call, const Piecewise::Spliced& spliced) {
  std::vector<BoundPtr> parts;
  for (const auto& [argument, first, count] : spliced.stretches(segment.outlines(call.arguments))) {
    if (count > 0) parts.push_back(segment.sliced(call.arguments[argument], first, count));
  }
  if (parts.size() == 1) return parts[0];
  return segment.keep(call.type, [&](const LongSegment::Add& add) {
    size_t done = 0;
    for (const BoundPtr& part : parts) {
      const Pieces pieces = segment.cut({&part, 1});
      for_each_piece(pieces, [&](size_t first, size_t count) {
        add(done + first, segment.read({&part, 1}, first, count).columns[0]);
      });
      done += pieces.back();
    }
  });
}

BoundPtr keep_reversed(LongSegment& segment, const BoundPtr& call) {
  const Pieces pieces = segment.cut(call->arguments);
  return segment.keep(call->type, [&](const LongSegment::Add& add) {
    for_each_piece(pieces, [&](size_t first, size_t count) {
      add(pieces.back() - first - count, segment.evaluate(call, first, count).values);
    });
  });
}

BoundPtr find_best_place(LongSegment& segment, const Bound& call) {
  struct Candidate {
    size_t place = 0;
    Column value;
  };
  const auto best_in = [&](const Column& values) {
    const Segmented input = as_one_segment(values);
    const Column place = call.as<WholeSegment>()->kernel({&input, 1}).values;
    return place.is_valid(0) ? std::optional<size_t>(place.values<uint32_t>()[0]) : std::nullopt;
  };
  const auto challenge = [&](Candidate& held, Candidate later) {
    if (!later.value) return;
    if (!held.value ||
        best_in(concat_columns(held.value.type(), std::array{held.value, later.value})) == 1)
      held = std::move(later);
  };
  const Pieces pieces = segment.cut(call.arguments);
  check_row_count(pieces.back());
  std::mutex mutex;
  std::map<size_t, Candidate> winners;
  for_each_series(pieces, [&](std::span<const size_t> series) {
    Candidate held;
    for (size_t i = 0; i + 1 < series.size(); ++i) {
      check_stop();
      const Column values =
          flatten(segment.read(call.arguments, series[i], series[i + 1] - series[i]).columns[0]);
      if (const auto row = best_in(values))
        challenge(held, {series[i] + *row, compact(take(values, Indices::range(*row, 1)))});
    }
    const std::scoped_lock lock(mutex);
    winners[series[0]] = std::move(held);
  });
  Candidate best;
  for (auto& [first, winner] : winners) challenge(best, std::move(winner));
  return bound_literal(best.value ? Scalar(static_cast<uint32_t>(best.place))
                                  : Scalar::null(UInt32));
}

BoundPtr count_range(LongSegment& segment, const Bound& lists) {
  if (lists.name != "int_ranges" || lists.length != ResultLength::One) return nullptr;
  const DataType& type = lists.type.inner();
  if (type.width() > 8) return nullptr;
  std::vector<int128_t> numbers;
  for (const BoundPtr& argument : lists.arguments) {
    const Column number = segment.settled(cast_to(argument, Int128))->values;
    if (!number.is_valid(0)) return nullptr;
    numbers.push_back(number.values<int128_t>()[0]);
  }
  const int128_t step = numbers[2];
  const int128_t count =
      step == 0 ? 0 : (numbers[1] - numbers[0] + step - (step > 0 ? 1 : -1)) / step;
  // The function itself knows best what an empty range gives.
  if (count <= 0) return nullptr;
  check_row_count(count);
  if (step == 1 && type == Int64) return segment.counting(static_cast<int64_t>(numbers[0]), count);
  const BoundPtr steps = cast_to(segment.counting(0, count), Int128);
  const BoundPtr distances = bind_call("mul", {steps, bound_literal(step)}, unchecked());
  return cast_to(bind_call("add", {distances, bound_literal(numbers[0])}, unchecked()), type);
}

}  // namespace frazil
