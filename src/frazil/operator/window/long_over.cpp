#include "frazil/operator/window/long_over.h"

#include <algorithm>
#include <numeric>

#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/repeating.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/sort_flags.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/row_buckets.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/operator/window/long_calls.h"
#include "frazil/parallel/thread_pool.h"
#include "frazil/plan/table_source.h"

namespace frazil {
namespace {

// About what a sort, the places of rows and a reduction's states take when all are in memory.
constexpr size_t kOverRowBytes = 192;

size_t order_key_count(const Bound& window) {
  return static_cast<size_t>(window.declared_options().get<int64_t>("order_by_count"));
}

// `inner`, on the segment's rows in the window's order.
BoundPtr in_window_order(LongSegment& segment, const Bound& window, const BoundPtr& inner) {
  std::vector<BoundPtr> keys;
  for (const BoundPtr& key : std::span(window.arguments).last(order_key_count(window)))
    keys.push_back(segment.prepare_for_rows(key));
  LongSegment::Ordering& known = segment.ordering;
  if (known.keys != keys || known.options != window.options) known = {keys, window.options};
  std::vector<BoundPtr> missing;
  for_each_node({&inner, 1}, [&](const BoundPtr& node) {
    if (node->is_column() && known.columns.try_emplace(node->column).second)
      missing.push_back(node);
    return true;
  });
  if (!known.numbers) missing.push_back(segment.counting(0, segment.rows(), UInt64));
  if (!missing.empty()) {
    const std::vector<BoundPtr> sorted =
        sort_long(segment, missing, keys, sort_orders(window.declared_options(), keys.size()));
    for (size_t i = 0; i < missing.size(); ++i) known.columns[missing[i]->column] = sorted[i];
    if (!known.numbers) known.numbers = sorted.back();
  }
  return replace_nodes(inner, [&](const BoundPtr& node) {
    return node->is_column() ? known.columns.at(node->column) : nullptr;
  });
}

// What an `over` computes if all rows are in one partition.
BoundPtr prepare_as_one_partition(LongSegment& segment, const Bound& window) {
  BoundPtr inner = window.arguments[0];
  BoundPtr numbers;
  if (order_key_count(window) > 0) {
    inner = in_window_order(segment, window, inner);
    numbers = segment.ordering.numbers;
  }
  if (window.length == ResultLength::Changed) return segment.prepare(inner);
  const BoundPtr prepared = segment.prepare(inner);
  refuse_to_repeat(window.arguments[0], segment.length(prepared), segment.rows());
  const BoundPtr result = segment.aligned_to(prepared, segment.rows());
  if (result->length == ResultLength::One) return segment.repeated(result, segment.rows());
  return numbers ? put_back(segment, result, numbers) : result;
}

bool is_long_group(const BatchStore& part, std::span<const size_t> keys) {
  return part.byte_size() > worker_share() && has_one_key(part, keys);
}

// The results of each group follow each other, with the groups in order of appearance.
BoundPtr explode_partitions(LongSegment& segment, Partitions& partitions,
                            std::span<const ColumnId> ids, std::span<const size_t> keys,
                            const BoundPtr& window) {
  const BoundPtr first_row = bind_call("min", {bound_column(ids.back(), {"", UInt64})});
  std::vector<BoundPtr> arguments = window->arguments;
  const BoundPtr each_result = bind_call("is_not_null", {bind_call("is_null", {arguments[0]})});
  arguments[0] = bind_call("keep_where", {first_row, each_result});
  const std::array windows{window, with_arguments(window, std::move(arguments))};
  const auto fill = [&](const LongSegment::AddAll& add) {
    parallel_for(partitions.size(), [&](size_t index) {
      partitions.for_each_part(index, [&](BatchStore& part) {
        if (part.rows() == 0) return;
        if (!is_long_group(part, keys)) {
          const Batch rows = take_whole(part);
          const std::vector<Segmented> results =
              evaluate_rows(windows, ids, rows, single_segment(rows.rows));
          return add(0, {results[0].values.size(), {results[0].values, results[1].values}});
        }
        LongSegment group(part, ids, LongSegment::Sharing::WithOthers);
        const std::array values{prepare_as_one_partition(group, *window), group.prepare(first_row)};
        for_each_piece(group.cut(values), [&](size_t first, size_t count) {
          add(first, group.read(values, first, count));
        });
      });
    });
  };
  const std::vector<BoundPtr> results = segment.keep_all({window->type, UInt64}, fill);
  return sort_long(segment, {&results[0], 1}, {&results[1], 1}, {SortOrder{}})[0];
}

}  // namespace

void evaluate_partitions(Partitions& partitions, std::vector<ColumnId> ids,
                         std::span<const size_t> keys, std::span<const BoundPtr> windows,
                         RowBuckets& buckets) {
  ids.push_back(std::ranges::max(ids) + 1);
  const auto evaluate_long_group = [&](BatchStore& part) {
    LongSegment group(part, ids, LongSegment::Sharing::WithOthers);
    std::vector<BoundPtr> values;
    for (const BoundPtr& window : windows)
      values.push_back(prepare_as_one_partition(group, *window));
    values.push_back(bound_column(ids.back(), {"", UInt64}));
    for_each_piece(group.cut(values), [&](size_t first, size_t count) {
      buckets.add(group.read(values, first, count));
    });
  };
  parallel_for(partitions.size(), [&](size_t index) {
    RowBuckets::Writer writer(buckets);
    partitions.for_each_part(index, [&](BatchStore& part) {
      if (part.rows() == 0) return;
      if (is_long_group(part, keys)) return evaluate_long_group(part);
      const Batch rows = take_whole(part);
      Batch results{rows.rows, {}};
      for (const Segmented& result : evaluate_rows(windows, ids, rows, single_segment(rows.rows)))
        results.columns.push_back(result.values);
      results.columns.push_back(rows.columns.back());
      results.rows < preferred_morsel_rows() / 4 ? writer.add(std::move(results))
                                                 : buckets.add(results);
    });
    writer.flush();
  });
}

BoundPtr prepare_window(LongSegment& segment, const BoundPtr& window) {
  if (segment.may_load({&window, 1}, kOverRowBytes))
    return segment.keep(segment.evaluate(window, 0, segment.rows()).values);
  const size_t key_count = window->arguments.size() - 1 - order_key_count(*window);
  if (key_count == 0) return prepare_as_one_partition(segment, *window);

  // The partitions' columns are the keys, the columns that the expression reads, and the numbers.
  std::vector<BoundPtr> values;
  std::vector<BoundPtr> arguments = window->arguments;
  const auto column_for = [&](const BoundPtr& value) {
    values.push_back(value);
    return bound_column(static_cast<ColumnId>(values.size() - 1), {value->name, value->type});
  };
  for (BoundPtr& key : std::span(arguments).subspan(1))
    key = column_for(segment.prepare_for_rows(key));
  std::unordered_map<ColumnId, BoundPtr> renamed;
  arguments[0] = replace_nodes(arguments[0], [&](const BoundPtr& node) -> BoundPtr {
    if (!node->is_column()) return nullptr;
    BoundPtr& column = renamed[node->column];
    return column ? column : column = column_for(node);
  });
  const BoundPtr own = with_arguments(window, std::move(arguments));
  values.push_back(segment.counting(0, segment.rows(), UInt64));
  std::vector<DataType> types;
  for (const BoundPtr& value : values) types.push_back(value->type);
  std::vector<ColumnId> ids(values.size());
  std::iota(ids.begin(), ids.end(), 0);
  const std::vector<size_t> keys = first_numbers(key_count);

  Partitions partitions(std::move(types), keys);
  for_each_series(segment.cut(values), [&](std::span<const size_t> pieces) {
    Partitions::Writer writer(partitions);
    for (size_t i = 0; i + 1 < pieces.size(); ++i) {
      check_stop();
      writer.add(segment.read(values, pieces[i], pieces[i + 1] - pieces[i]), pieces[0]);
    }
    writer.flush();
  });
  partitions.seal();
  if (window->length == ResultLength::Changed)
    return explode_partitions(segment, partitions, ids, keys, own);
  const Pieces bounds = bucket_bounds(segment.rows(), segment.row_bytes(values));
  RowBuckets buckets({window->type}, bounds);
  ids.pop_back();
  evaluate_partitions(partitions, std::move(ids), keys, {&own, 1}, buckets);
  return keep_buckets(segment, window->type, buckets, bounds);
}

}  // namespace frazil
