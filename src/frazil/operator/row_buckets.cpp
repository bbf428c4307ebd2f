#include "frazil/operator/row_buckets.h"

#include "frazil/algorithm/partition.h"
#include "frazil/column/gather.h"
#include "frazil/memory/budget.h"
#include "frazil/operator/stored_rows.h"

namespace frazil {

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
}

void RowBuckets::add(const Batch& batch) {
  const Column column = flatten(batch.columns.back());
  const std::span numbers(column.values<uint64_t>(), batch.rows);
  // Taken rather than sliced, so that a piece does not keep the whole batch alive.
  const auto append = [&](size_t bucket, const Indices& rows) {
    if (!rows.empty()) buckets_[bucket].append(batch.take(rows), 0);
  };
  if (std::ranges::is_sorted(numbers)) {
    for (size_t first = 0; first < batch.rows;) {
      const auto bound = std::ranges::upper_bound(bounds_, numbers[first]);
      const size_t end = std::ranges::lower_bound(numbers, *bound) - numbers.begin();
      append(bound - bounds_.begin() - 1, Indices::range(first, end - first));
      first = end;
    }
    return;
  }
  Vector<uint32_t> targets(batch.rows);
  std::ranges::transform(numbers, targets.begin(), [&](uint64_t number) {
    return std::ranges::upper_bound(bounds_, number) - bounds_.begin() - 1;
  });
  const GroupedRows grouped = group_rows(targets, buckets_.size());
  for (size_t i = 0; i < buckets_.size(); ++i) {
    append(i, grouped.rows.slice(grouped.offsets[i], grouped.offsets[i + 1] - grouped.offsets[i]));
  }
}

Batch RowBuckets::take(size_t bucket) {
  Batch rows = take_whole(buckets_[bucket]);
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
