#include "frazil/operator/row_buckets.h"

#include <cmath>

#include "frazil/algorithm/partition.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/operator/stored_rows.h"

namespace frazil {
namespace {

// `stores` start with the one for the numbers from `bounds[0]`.
void scatter(const Batch& batch, std::span<const size_t> bounds,
             const std::deque<BatchStore>::iterator& stores, size_t morsel) {
  const Column column = flatten(batch.columns.back());
  const std::span numbers(column.values<uint64_t>(), batch.rows);
  // Taken rather than sliced, so that a piece does not keep the whole batch alive.
  const auto append = [&](size_t bucket, const Indices& rows) {
    if (!rows.empty()) stores[static_cast<ptrdiff_t>(bucket)].append(batch.take(rows), morsel);
  };
  if (std::ranges::is_sorted(numbers)) {
    for (size_t first = 0; first < batch.rows;) {
      const auto bound = std::ranges::upper_bound(bounds, numbers[first]);
      const size_t end = std::ranges::lower_bound(numbers, *bound) - numbers.begin();
      append(bound - bounds.begin() - 1, Indices::range(first, end - first));
      first = end;
    }
    return;
  }
  Vector<uint32_t> targets(batch.rows);
  std::ranges::transform(numbers, targets.begin(), [&](uint64_t number) {
    return std::ranges::upper_bound(bounds, number) - bounds.begin() - 1;
  });
  const GroupedRows grouped = group_rows(targets, bounds.size() - 1);
  for (size_t i = 0; i < bounds.size() - 1; ++i) {
    append(i, grouped.rows.slice(grouped.offsets[i], grouped.offsets[i + 1] - grouped.offsets[i]));
  }
}

}  // namespace

void RowBuckets::Writer::add(Batch batch) {
  batch = compacted(std::move(batch));
  bytes_ += batch.value_bytes();
  pending_.push_back(std::move(batch));
  if (bytes_ >= buffer_share()) flush();
}

void RowBuckets::Writer::flush() {
  bytes_ = 0;
  if (!pending_.empty())
    buckets_.add(concat_batches(buckets_.buckets_[0].types(), std::exchange(pending_, {})));
}

RowBuckets::RowBuckets(std::vector<DataType> types, std::vector<size_t> bounds)
    : bounds_(std::move(bounds)) {
  types.push_back(UInt64);
  for (size_t i = 0; i + 1 < bounds_.size(); ++i) buckets_.emplace_back(types);
  if (buckets_.size() <= widest_split(buffer_share())) return;
  buckets_in_group_ = static_cast<size_t>(std::sqrt(static_cast<double>(buckets_.size())));
  for (size_t i = 0; i < buckets_.size(); i += buckets_in_group_) {
    group_bounds_.push_back(bounds_[i]);
    groups_.emplace_back(types);
  }
  group_bounds_.push_back(bounds_.back());
  is_dealt_.resize(groups_.size());
}

void RowBuckets::add(const Batch& batch, size_t morsel) {
  if (groups_.empty()) return scatter(batch, bounds_, buckets_.begin(), morsel);
  scatter(batch, group_bounds_, groups_.begin(), morsel);
}

void RowBuckets::deal_out(size_t group) {
  const std::scoped_lock lock(dealing_);
  QueryContext& query = *QueryContext::current();
  if (query.is_stopped()) query.check_stop();
  if (is_dealt_[group]) return;
  const size_t first = group * buckets_in_group_;
  const auto bounds =
      std::span(bounds_).subspan(first, std::min(buckets_in_group_, buckets_.size() - first) + 1);
  BatchStore& rows = groups_[group];
  rows.seal();
  const std::vector<size_t> starts = rows.cut_into_runs(SIZE_MAX, buffer_share());
  try {
    for (size_t run = 0; run + 1 < starts.size(); ++run) {
      check_stop();
      scatter(take_run(rows, starts[run], starts[run + 1]), bounds,
              buckets_.begin() + static_cast<ptrdiff_t>(first), run);
    }
  } catch (...) {
    // A group that was dealt out in part has lost rows, so no other thread may go on to read it.
    query.stop(std::current_exception());
    throw;
  }
  rows.clear();
  is_dealt_[group] = true;
}

BatchStore& RowBuckets::open(size_t bucket) {
  if (!groups_.empty()) deal_out(bucket / buckets_in_group_);
  buckets_[bucket].seal();
  return buckets_[bucket];
}

Batch RowBuckets::take(size_t bucket) {
  Batch rows = take_whole(open(bucket));
  const uint64_t* numbers = rows.columns.back().values<uint64_t>();
  Vector<uint32_t> places(rows.rows);
  for (uint32_t i = 0; i < rows.rows; ++i) places[numbers[i] - bounds_[bucket]] = i;
  rows.columns.pop_back();
  return rows.take(std::move(places));
}

std::vector<size_t> row_bounds(const BatchStore& store, std::span<const size_t> starts) {
  std::vector<size_t> bounds;
  for (const size_t start : starts)
    bounds.push_back(start < store.size() ? store.first_row_of(start) : store.rows());
  return bounds;
}

}  // namespace frazil
