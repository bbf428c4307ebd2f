// Calls whose result for a row depends on the rows around it. Each piece is evaluated with margins,
// which are then cut off.
#include <algorithm>
#include <atomic>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/expr/binder.h"
#include "frazil/memory/allowance.h"
#include "frazil/operator/window/long_calls.h"
#include "frazil/parallel/thread_pool.h"
#include "frazil/plan/table_source.h"

namespace frazil {
namespace {

// Margins may make the rows that are read this many times the segment's.
constexpr size_t kMaxRereading = 4;
// About what a window's bounds and states take for each row.
constexpr size_t kWindowRowBytes = 64;

// The rows from `first` to `last`, with margins from `start` and to `end`.
struct WithMargins {
  size_t start, first, last, end;
};

using CallFor = std::function<BoundPtr(const WithMargins&)>;

// A list of each row's window can be far larger than the piece, so such a call is evaluated for as
// many of its rows at a time as turn out to fit.
void add_lists(const LongSegment& segment, const WithMargins& piece, const CallFor& call_for,
               const LongSegment::Add& add) {
  const size_t share = 2 * worker_share();
  size_t for_one_row = 0;  // Which is mostly what loading the piece takes.
  WithMargins part = piece;
  for (size_t step = piece.last - piece.first; part.first < piece.last;) {
    const size_t count = for_one_row == 0 ? 1 : step;
    part.last = std::min(piece.last, part.first + count);
    Column lists;
    try {
      const Allowance allowance(count > 1 ? for_one_row + share : SIZE_MAX);
      lists = segment.evaluate(call_for(part), piece.start, piece.end - piece.start).values;
      if (count == 1) for_one_row = std::max(for_one_row, allowance.peak_bytes() + 1);
    } catch (const OverAllowance&) {
      step = divide_up(step, 2);
      continue;
    }
    add(part.first, lists.slice(part.first - piece.start, part.last - part.first));
    part.first = part.last;
  }
}

// `call_for` gives the call to evaluate on a piece. With `makes_lists`, that leaves out the windows
// of the margins' rows.
BoundPtr keep_pieces(LongSegment& segment, const Bound& call, std::span<const WithMargins> pieces,
                     const CallFor& call_for, bool makes_lists = false) {
  size_t longest = 0;
  for (const WithMargins& piece : pieces) longest = std::max(longest, piece.end - piece.start);
  const size_t bytes = longest * (2 * segment.row_bytes(call.arguments) + kWindowRowBytes);
  const bool takes_turns = longest > kMaxRereading * settings().batch_rows &&
                           !fits_in_memory(bytes * settings().threads);
  return segment.keep(call.type, [&](const LongSegment::Add& add) {
    const auto evaluate = [&](size_t i) {
      const auto [start, first, last, end] = pieces[i];
      try {
        if (makes_lists) return add_lists(segment, pieces[i], call_for, add);
        const Column values = segment.evaluate(call_for(pieces[i]), start, end - start).values;
        add(first, values.slice(first - start, last - first));
      } catch (const MemoryLimitError&) {
        fail_to_fit(call, fmt::format("the {} rows that neighbouring windows span", end - start),
                    "use a shorter window, or `over` with finer keys");
      }
    };
    if (!takes_turns) return parallel_for(pieces.size(), evaluate);
    for (size_t i = 0; i < pieces.size(); ++i) evaluate(i);
  });
}

}  // namespace

BoundPtr keep_with_margins(LongSegment& segment, const BoundPtr& call,
                           const Piecewise::Reach& reach) {
  const Pieces bounds = segment.cut(call->arguments);
  const size_t rows = bounds.back();
  const bool reaches_all = std::max(reach.before, reach.after) >= rows;
  const size_t span = reaches_all ? rows : reach.before + reach.after + 1;
  std::vector<WithMargins> pieces;
  size_t first = 0;
  for (const size_t last : bounds) {
    if (last - first < span && last < rows) continue;
    pieces.push_back({(first - std::min(first, reach.before)) / span * span, first, last,
                      last + std::min(rows - last, reach.after)});
    first = last;
  }
  return keep_pieces(segment, *call, pieces, [&](const WithMargins&) { return call; });
}

BoundPtr keep_by_index(LongSegment& segment, const BoundPtr& call,
                       const Piecewise::IndexReach& reach) {
  // Margins are whole steps, whose first and last ticks are noted.
  constexpr size_t kStepsOfPiece = 32;
  const Pieces bounds = segment.cut(call->arguments);
  const size_t rows = bounds.back();
  const size_t step = std::max<size_t>(1, rows / (bounds.size() - 1) / kStepsOfPiece);
  const size_t steps = divide_up(rows, step);
  const auto row = [&](size_t at) { return std::min(rows, at * step); };
  std::vector<int64_t> firsts(steps);
  std::vector<int64_t> lasts(steps);
  std::atomic<bool> ascends{true};
  parallel_for(divide_up(steps, kStepsOfPiece), [&](size_t piece) {
    if (!ascends) return;
    const size_t first = piece * kStepsOfPiece;
    const size_t end = std::min(steps, first + kStepsOfPiece);
    const Batch index =
        segment.read({&call->arguments.back(), 1}, row(first), row(end) - row(first));
    const Column column = reach.ticks(flatten(index.columns[0]));
    const std::span ticks(column.values<int64_t>(), column.size());
    if (column.null_count() > 0 || !std::ranges::is_sorted(ticks)) ascends = false;
    for (size_t i = first; i < end; ++i) {
      firsts[i] = ticks[row(i) - row(first)];
      lasts[i] = ticks[row(i + 1) - 1 - row(first)];
    }
  });
  for (size_t i = 1; i < steps; ++i) ascends = ascends && lasts[i - 1] <= firsts[i];
  if (!ascends) return nullptr;

  // Margins are read twice, so pieces grow until those are small, as far as a worker has room.
  const size_t affordable_rows =
      std::min(preferred_morsel_rows(),
               worker_share() / (segment.row_bytes(call->arguments) + kWindowRowBytes));
  std::vector<WithMargins> pieces;
  for (size_t first = 0, count = kStepsOfPiece; first < steps;) {
    const size_t last = std::min(steps, first + count);
    const auto [low, high] = reach.bounds(firsts[first], lasts[last - 1]);
    const size_t start =
        std::min<size_t>(first, std::ranges::lower_bound(lasts, low) - lasts.begin());
    const size_t end =
        std::max<size_t>(last, std::ranges::upper_bound(firsts, high) - firsts.begin());
    const bool may_grow = 2 * count * step <= affordable_rows && end - start > count + count / 8;
    if (may_grow || end - start > kMaxRereading * count) {
      count *= 2;
      continue;
    }
    pieces.push_back({row(start), row(first), row(last), row(end)});
    first = last;
    count = kStepsOfPiece;
  }
  if (call->name != "rolling" || call->type.id() != TypeId::List || call->has_callback)
    return keep_pieces(segment, *call, pieces, [&](const WithMargins&) { return call; });
  const auto call_for = [&](const WithMargins& piece) {
    const Bitmap is_wanted = Bitmap::from_test(piece.end - piece.start, [&](size_t at) {
      return piece.start + at >= piece.first && piece.start + at < piece.last;
    });
    std::vector<BoundPtr> arguments = call->arguments;
    arguments[0] = bind_call(
        "keep_where",
        {arguments[0], bound_series(Column::of_bits(piece.end - piece.start, is_wanted))});
    return with_arguments(call, std::move(arguments));
  };
  return keep_pieces(segment, *call, pieces, call_for, /*makes_lists=*/true);
}

BoundPtr keep_by_frames(LongSegment& segment, const BoundPtr& call) {
  const Pieces bounds = segment.cut(call->arguments);
  // The start and the end of each frame, within the segment.
  const auto for_each_frame = [&](size_t first, size_t last, const auto& visit) {
    const Batch edges = segment.read(std::span(call->arguments).subspan(1, 2), first, last - first);
    const std::array flat{flatten(edges.columns[0]), flatten(edges.columns[1])};
    const auto edge = [&](size_t side, size_t row) -> size_t {
      return std::clamp<int64_t>(flat[side].values<int64_t>()[row], 0,
                                 static_cast<int64_t>(bounds.back()));
    };
    for (size_t row = 0; row < edges.rows; ++row) {
      if (edge(0, row) < edge(1, row)) visit(first + row, edge(0, row), edge(1, row));
    }
  };
  std::vector<WithMargins> reached(bounds.size() - 1);
  parallel_for(reached.size(), [&](size_t i) {
    WithMargins piece{bounds[i], bounds[i], bounds[i + 1], bounds[i + 1]};
    for_each_frame(piece.first, piece.last, [&](size_t /*row*/, size_t start, size_t end) {
      piece.start = std::min(piece.start, start);
      piece.end = std::max(piece.end, end);
    });
    reached[i] = piece;
  });
  std::vector<WithMargins> pieces{reached[0]};
  for (const WithMargins& next : std::span(reached).subspan(1)) {
    WithMargins& open = pieces.back();
    if (open.end - open.start <= kMaxRereading * (open.last - open.first)) {
      pieces.push_back(next);
    } else {
      open = {std::min(open.start, next.start), open.first, next.last,
              std::max(open.end, next.end)};
    }
  }
  // The rows of the margins get empty frames.
  return keep_pieces(segment, *call, pieces, [&](const WithMargins& piece) {
    Vector<int64_t> starts(piece.end - piece.start, 0);
    Vector<int64_t> ends(starts.size(), 0);
    for_each_frame(piece.first, piece.last, [&](size_t row, size_t start, size_t end) {
      starts[row - piece.start] = static_cast<int64_t>(start - piece.start);
      ends[row - piece.start] = static_cast<int64_t>(end - piece.start);
    });
    std::vector<BoundPtr> arguments = call->arguments;
    arguments[1] = bound_series(Column::of_values(Int64, starts.release()));
    arguments[2] = bound_series(Column::of_values(Int64, ends.release()));
    return with_arguments(call, std::move(arguments));
  });
}

}  // namespace frazil
