// Sorts and ranks of long columns, through the sorter that spills.
#include <algorithm>

#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/expr/binder.h"
#include "frazil/function/order/ranking.h"
#include "frazil/function/sort_flags.h"
#include "frazil/operator/row_buckets.h"
#include "frazil/operator/sort/best_rows.h"
#include "frazil/operator/window/long_calls.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

// A bucket's rows have their numbers beside them, and are then put in order.
constexpr size_t kBucketRowBytes = 16;

// The rank of each of the sorted values, given their positions counted from one.
BoundPtr rank_in_order(const BoundPtr& values, const BoundPtr& positions, RankMethod method) {
  const BoundPtr null = bound_literal(Scalar());
  const auto differs_from = [&](int distance) {
    return bind_call("ne_missing",
                     {values, bind_call("shift", {values, bound_literal(distance), null})});
  };
  const auto end_of_tie = [&](int distance, const char* strategy) {
    return bind_call("fill_null_by_strategy",
                     {bind_call("when", {differs_from(distance), positions, null})},
                     {{"strategy", strategy}});
  };
  if (method >= RankMethod::Ordinal) return positions;
  if (method == RankMethod::Dense) return bind_call("cum_sum", {differs_from(1)});
  if (method == RankMethod::Min) return end_of_tie(1, "forward");
  if (method == RankMethod::Max) return end_of_tie(-1, "backward");
  return bind_call(
      "truediv",
      {bind_call("add", {cast_to(end_of_tie(1, "forward"), Float64), end_of_tie(-1, "backward")}),
       bound_literal(2.0)});
}

}  // namespace

std::vector<BoundPtr> sort_long(LongSegment& segment, std::span<const BoundPtr> values,
                                std::span<const BoundPtr> keys, std::vector<SortOrder> orders,
                                size_t limit) {
  // Each is sorted once, and those that are kept come first.
  std::vector<BoundPtr> distinct;
  const auto positions_of = [&](std::span<const BoundPtr> wanted) {
    std::vector<size_t> positions;
    for (const BoundPtr& value : wanted) {
      positions.push_back(std::ranges::find(distinct, value) - distinct.begin());
      if (positions.back() == distinct.size()) distinct.push_back(value);
    }
    return positions;
  };
  const std::vector<size_t> outputs = positions_of(values);
  const size_t kept = distinct.size();
  Sorter sorter(positions_of(keys), std::move(orders));
  std::vector<DataType> types;
  for (const BoundPtr& value : distinct) types.push_back(value->type);
  const auto store = std::make_shared<BatchStore>(types);
  const bool is_top = limit <= settings().batch_rows * BestRows::kMostBatches;
  for_each_series(segment.cut(distinct), [&](std::span<const size_t> pieces) {
    BestRows best(sorter, keys.size(), limit, *store, pieces[0]);
    for (size_t i = 0; i + 1 < pieces.size(); ++i) {
      check_stop();
      Batch rows = segment.read(distinct, pieces[i], pieces[i + 1] - pieces[i]);
      is_top ? best.add(std::move(rows)) : store->append(std::move(rows), pieces[i]);
    }
    best.flush();
  });
  store->seal();
  types.resize(kept);
  const std::vector<BoundPtr> sorted = segment.keep_all(types, [&](const LongSegment::AddAll& add) {
    parallel_for(sorter.sort(store, limit), [&](size_t morsel) {
      sorter.read(morsel, [&](Batch batch) {
        batch.columns.resize(kept);
        add(morsel, batch);
      });
    });
  });
  std::vector<BoundPtr> results;
  for (const size_t position : outputs) results.push_back(sorted[position]);
  return results;
}

BoundPtr keep_sorted(LongSegment& segment, const Bound& call, size_t limit) {
  const BoundPtr& values = call.arguments[0];
  std::vector<BoundPtr> keys(call.arguments.begin() + (call.is_call(FunctionId::Sort) ? 0 : 1),
                             call.arguments.end());
  for (BoundPtr& key : keys) key = segment.aligned_to(key, segment.length(values));
  return sort_long(segment, {&values, 1}, keys, sort_orders(call.declared_options(), keys.size()),
                   limit)[0];
}

Pieces bucket_bounds(size_t rows, size_t row_bytes) {
  constexpr size_t kMostBatches = 8;
  return even_pieces(rows, row_bytes, settings().batch_rows * kMostBatches);
}

BoundPtr keep_buckets(LongSegment& segment, const DataType& type, RowBuckets& buckets,
                      const Pieces& bounds) {
  return segment.keep(type, [&](const LongSegment::Add& add) {
    parallel_for(bounds.size() - 1, [&](size_t i) {
      if (bounds[i] < bounds[i + 1]) add(i, buckets.take(i).columns[0]);
    });
  });
}

BoundPtr put_back(LongSegment& segment, const BoundPtr& values, const BoundPtr& numbers) {
  const std::array both{values, numbers};
  const Pieces bounds =
      bucket_bounds(segment.length(numbers), segment.row_bytes({&values, 1}) + kBucketRowBytes);
  RowBuckets buckets({values->type}, bounds);
  for_each_series(segment.cut(both), [&](std::span<const size_t> pieces) {
    RowBuckets::Writer writer(buckets);
    for (size_t i = 0; i + 1 < pieces.size(); ++i) {
      check_stop();
      writer.add(segment.read(both, pieces[i], pieces[i + 1] - pieces[i]));
    }
    writer.flush();
  });
  return keep_buckets(segment, values->type, buckets, bounds);
}

BoundPtr keep_ranks(LongSegment& segment, const Bound& call) {
  const DeclaredOptions options = call.declared_options();
  const RankMethod method = rank_method_of(options);
  const bool descending = options.get<bool>("descending");
  const BoundPtr& values = call.arguments[0];
  const size_t rows = segment.length(values);
  std::vector keys{values};
  if (method == RankMethod::Random)
    keys.push_back(segment.prepare(bind_call("random_words", keys, {{"seed", seed_of(options)}})));
  // As in the function, nulls are the least, also within nested values.
  const std::vector<BoundPtr> sorted =
      sort_long(segment, std::array{values, segment.counting(0, rows, UInt64)}, keys,
                {keys.size(), {descending, descending}});
  const BoundPtr nulls = segment.prepare(bind_call("null_count", {values}));
  const int64_t skipped = descending ? 0 : Scalar::at(nulls->values, 0).as_int();
  const BoundPtr ranks = rank_in_order(sorted[0], segment.counting(1 - skipped, rows), method);
  const BoundPtr known = bind_call("keep_where", {ranks, bind_call("is_not_null", {sorted[0]})});
  return put_back(segment, segment.prepare(cast_to(known, call.type)), sorted[1]);
}

}  // namespace frazil
