#include "frazil/operator/window/long_segment.h"

#include "frazil/base/check.h"
#include "frazil/base/tree.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/expr/distinct_summary.h"
#include "frazil/expr/evaluator.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/operator/row_buckets.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

// Margins may make the rows that are read this many times the segment's.
constexpr size_t kMaxRereading = 4;
// About what a sort, the places of rows and a reduction's states take when all are in memory.
constexpr size_t kOrderedWindowBytesPerRow = 192;

// Whether its arguments' rows are the segment's, so that they can be worked out before it.
bool has_aligned_arguments(const Bound& node) {
  return node.kind == Bound::Kind::Call && node.length != ResultLength::Changed &&
         std::ranges::count(node.arguments, ResultLength::Changed, &Bound::length) == 0;
}

// Whether it is an `over` with only order keys, whose rows are too many to sort in memory.
bool sorts_on_disk(const Bound& node, const BatchStore& rows) {
  return node.kind == Bound::Kind::Window && node.length == ResultLength::Same &&
         node.declared_options().get<int64_t>("order_by_count") + 1 == std::ssize(node.arguments) &&
         std::ranges::all_of(std::span(node.arguments).subspan(1), &Bound::elementwise) &&
         !fits_in_memory(rows.rows() * kOrderedWindowBytesPerRow);
}

}  // namespace

LongSegment::LongSegment(const BatchStore& rows, std::span<const ColumnId> ids)
    : input_(rows), bounds_(row_bounds(rows, cut(rows))) {
  for (size_t i = 0; i < ids.size(); ++i) places_[ids[i]] = {&rows, i};
}

std::vector<size_t> LongSegment::cut(const BatchStore& rows) {
  return rows.cut_into_runs(settings().batch_rows, worker_share() / 2);
}

BoundPtr LongSegment::prepare(const BoundPtr& value) {
  return fold_tree<BoundPtr>(
      interner_.intern(value),
      [](const BoundPtr& node) {
        return !node->elementwise && has_aligned_arguments(*node) ? bound_arguments(node)
                                                                  : std::span<const BoundPtr>();
      },
      [&](const BoundPtr& node, std::vector<BoundPtr> arguments) {
        check_stop();
        if (node->elementwise) return node;
        if (DistinctSummary::of(node)) return work_out(node);
        if (sorts_on_disk(*node, input_)) return prepare_as_one_partition(*this, *node);
        if (!has_aligned_arguments(*node)) return keep_whole(node);
        const BoundPtr call = with_arguments(node, std::move(arguments));
        return call->elementwise ? call : work_out(call);
      },
      prepared_);
}

BoundPtr LongSegment::work_out(const BoundPtr& call) {
  if (call->length == ResultLength::One) {
    return bound_literal(Scalar::at(summarise_long_segment(*this, call), 0));
  }
  if (const BoundPtr sorted = sort_long_segment(*this, call)) return sorted;
  if (const BoundPtr ranks = rank_long_segment(*this, call)) return ranks;
  if (call->is_call(FunctionId::Reverse)) {
    return keep(call->type, [&](const Add& add) {
      parallel_for(bounds_.size() - 1, [&](size_t i) {
        add(rows() - bounds_[i + 1],
            evaluate(call, bounds_[i], bounds_[i + 1] - bounds_[i]).values);
      });
    });
  }
  const Piecewise* piecewise = call->as<WholeSegment>()->piecewise.get();
  if (piecewise == nullptr) return keep_whole(call);
  if (const auto* reach = std::get_if<Piecewise::Reach>(&piecewise->way))
    return keep_with_margins(call, *reach);
  if (const auto* reach = std::get_if<Piecewise::IndexReach>(&piecewise->way))
    return keep_by_index(call, *reach);
  if (const auto* framed = std::get_if<Piecewise::Framed>(&piecewise->way)) {
    const BoundPtr reduced = reduce_long_frames(*this, call, framed->reduction);
    return reduced ? reduced : keep_whole(call);
  }
  return keep_running(call, std::get<Piecewise::Running>(piecewise->way));
}

BoundPtr LongSegment::keep_whole(const BoundPtr& value) {
  const Segmented result = evaluate(value, 0, rows());
  if (value->length == ResultLength::One) return bound_literal(Scalar::at(result.values, 0));
  return keep(value->type,
              [&](const Add& add) { add(0, broadcast_to(result, single_segment(rows()))); });
}

BoundPtr LongSegment::keep_with_margins(const BoundPtr& call, const Piecewise::Reach& reach) {
  if (std::max(reach.before, reach.after) >= rows()) return keep_whole(call);
  const size_t span = reach.before + reach.after + 1;
  std::vector<size_t> bounds{0};
  for (const size_t bound : bounds_) {
    if (bound - bounds.back() >= span || bound == rows()) bounds.push_back(bound);
  }
  return keep(call->type, [&](const Add& add) {
    parallel_for(bounds.size() - 1, [&](size_t piece) {
      const size_t first = bounds[piece];
      const size_t count = bounds[piece + 1] - first;
      const size_t start = (first - std::min(first, reach.before)) / span * span;
      const size_t end = std::min(rows(), first + count + reach.after);
      add(first, evaluate(call, start, end - start).values.slice(first - start, count));
    });
  });
}

BoundPtr LongSegment::keep_by_index(const BoundPtr& call, const Piecewise::IndexReach& reach) {
  // Margins are whole steps, whose first and last ticks are noted.
  const size_t step = std::max<size_t>(1, bounds_[1] / 32);
  const size_t steps = divide_up(rows(), step);
  std::vector<int64_t> firsts(steps);
  std::vector<int64_t> lasts(steps);
  std::atomic<bool> ascends{true};
  parallel_for(steps, [&](size_t i) {
    const Batch index =
        read({&call->arguments.back(), 1}, i * step, std::min(step, rows() - i * step));
    const Column column = reach.ticks(flatten(index.columns[0]));
    const std::span ticks(column.values<int64_t>(), column.size());
    if (column.null_count() > 0 || !std::ranges::is_sorted(ticks)) ascends = false;
    firsts[i] = ticks.front();
    lasts[i] = ticks.back();
  });
  for (size_t i = 1; i < steps; ++i) ascends = ascends && lasts[i - 1] <= firsts[i];
  if (!ascends) return keep_whole(call);

  struct Piece {
    size_t start, first, last, end;
  };
  std::vector<Piece> pieces;
  for (size_t first = 0; first < steps; first = pieces.back().last) {
    for (size_t count = 32;; count *= 2) {
      const size_t last = std::min(steps, first + count);
      const auto [low, high] = reach.bounds(firsts[first], lasts[last - 1]);
      const size_t start =
          std::min<size_t>(first, std::ranges::lower_bound(lasts, low) - lasts.begin());
      const size_t end =
          std::max<size_t>(last, std::ranges::upper_bound(firsts, high) - firsts.begin());
      if (end - start > kMaxRereading * count) continue;
      pieces.push_back({start, first, last, end});
      break;
    }
  }
  return keep(call->type, [&](const Add& add) {
    parallel_for(pieces.size(), [&](size_t i) {
      const auto row = [&](size_t at) { return std::min(rows(), at * step); };
      const auto [start, first, last, end] = pieces[i];
      const Column values = evaluate(call, row(start), row(end) - row(start)).values;
      add(row(first), values.slice(row(first) - row(start), row(last) - row(first)));
    });
  });
}

BoundPtr LongSegment::keep_running(const BoundPtr& call, const Piecewise::Running& running) {
  return keep(call->type, [&](const Add& add) {
    Elementwise kernel = running.kernel;
    for (size_t done = 0, pieces = bounds_.size() - 1; done < pieces; ++done) {
      check_stop();
      const size_t piece = running.backward ? pieces - 1 - done : done;
      Batch arguments = read_piece(call->arguments, piece);
      for (Column& column : arguments.columns) column = flatten(column);
      add(bounds_[piece], kernel(arguments.columns));
    }
  });
}

BoundPtr LongSegment::keep(const DataType& type, const std::function<void(const Add&)>& fill) {
  BatchStore& store = kept_.emplace_back(std::vector{type});
  fill([&](size_t first_row, const Column& values) {
    store.append_in_batches({values.size(), {values}}, first_row);
  });
  store.seal();
  // A plan numbers its columns from zero.
  const auto id = static_cast<ColumnId>(UINT32_MAX - kept_.size());
  places_[id] = {&store, 0};
  return bound_column(id, {"", type});
}

Column LongSegment::load(ColumnId id, size_t first, size_t count) const {
  const auto& [store, position] = places_.at(id);
  std::vector<Column> pieces;
  for (size_t index = store->index_of_row(first), end = first + count; first < end; ++index) {
    const size_t skipped = first - store->first_row_of(index);
    const size_t taken = std::min(store->rows_of(index) - skipped, end - first);
    pieces.push_back(store->read(index, {&position, 1}).columns[0].slice(skipped, taken));
    first += taken;
  }
  return concat_columns(store->types()[position], pieces);
}

Batch LongSegment::read(std::span<const BoundPtr> values, size_t first, size_t count) const {
  const std::vector<ColumnId> ids = columns_of(values);
  Batch input{count, {}};
  for (const ColumnId id : ids) input.columns.push_back(load(id, first, count));
  if (values.size() == 1 && values[0]->is_column()) return input;
  return Evaluator(ids, values).run(input);
}

void LongSegment::for_each_batch(std::span<const BoundPtr> values, size_t piece,
                                 const std::function<void(Batch)>& visit) const {
  const std::vector<ColumnId> ids = columns_of(values);
  Evaluator evaluator(ids, values);
  for (size_t first = bounds_[piece], index = input_.index_of_row(first);
       first < bounds_[piece + 1]; first += input_.rows_of(index++)) {
    Batch input{input_.rows_of(index), {}};
    for (const ColumnId id : ids) input.columns.push_back(load(id, first, input.rows));
    visit(evaluator.run(input));
  }
}

Segmented LongSegment::evaluate(const BoundPtr& value, size_t first, size_t count) const {
  if (count > kMaxColumnRows) {
    fail<ComputeError>("this expression handles at most {} rows at once", kMaxColumnRows);
  }
  ColumnsById columns;
  for (const ColumnId id : columns_of(value)) columns[id] = load(id, first, count);
  return evaluate_segments({&value, 1}, columns, single_segment(count))[0];
}

}  // namespace frazil
