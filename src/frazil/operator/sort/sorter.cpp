#include "frazil/operator/sort/sorter.h"

#include <cmath>

#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/parallel/thread_pool.h"
#include "frazil/plan/table_source.h"

namespace frazil {
namespace {

// What sort_rows() needs for each row, beside the columns.
constexpr size_t kSortBytesPerRow = 48;
// With this many samples for each range, few are more than a third over their intended size.
constexpr size_t kSamplesPerRange = 64;
// A range of a few huge rows may stay too large however often it is split.
constexpr size_t kMostRounds = 4;

Batch numbered(Batch keys, size_t first_row) {
  keys.columns.push_back(positions_from(first_row, keys.rows));
  return keys;
}

}  // namespace

Indices Sorter::order_of(const Batch& batch) const {
  return sort_rows(batch.select(keys_).columns, orders_, batch.rows);
}

size_t Sorter::sort(std::shared_ptr<BatchStore> rows, size_t limit) {
  BatchStore& store = *rows;
  limit_ = std::min(limit, store.rows());
  const size_t bytes = store.byte_size() + store.rows() * kSortBytesPerRow;
  if (limit_ == 0) return 0;
  if (store.size() > 1 && is_in_order(store, keys_, orders_)) {
    ordered_ = std::move(rows);
    for (size_t i = 0; i < store.size() && store.first_row_of(i) < limit_; ++i)
      rows_before_.push_back(store.first_row_of(i));
    return rows_before_.size();
  }
  if (store.rows() < kMaxColumnRows && fits_in_memory(bytes + store.byte_size())) {
    whole_ = take_whole(store, /*in_parallel=*/true);
    order_ = order_of(whole_);
    morsel_rows_ = morsel_rows_for(limit_);
    for (size_t row = 0; row < limit_; row += morsel_rows_) rows_before_.push_back(row);
    return rows_before_.size();
  }
  split(store, worker_share(), kMostRounds);
  return rows_before_.size();
}

void Sorter::split(BatchStore& store, size_t share, size_t rounds_left) {
  const size_t needed = (store.byte_size() + store.rows() * kSortBytesPerRow) / share + 1;
  const bool is_last = needed <= widest_split(share) || rounds_left == 1;
  const auto balanced = static_cast<size_t>(std::sqrt(static_cast<double>(needed))) + 1;
  const Batch bounds =
      choose_bounds(store, is_last ? needed : std::min(balanced, widest_split(share)));
  Stores ranges(bounds.rows + 1);
  for (auto& range : ranges) range = std::make_unique<BatchStore>(store.types());
  const std::vector<size_t> starts = store.cut_into_runs(share / kSortBytesPerRow, share);
  parallel_for(starts.size() - 1, [&](size_t run) {
    const Batch rows = take_run(store, starts[run], starts[run + 1]);
    cut_run(rows, store.first_row_of(starts[run]), bounds, ranges);
  });
  for (std::unique_ptr<BatchStore>& range : ranges) {
    const size_t before = ranges_.empty() ? 0 : rows_before_.back() + ranges_.back()->rows();
    if (before >= limit_ || range->rows() == 0) continue;
    range->seal();
    // Ranges are even in rows, so one with long values can still be too large.
    const bool is_too_large = range->byte_size() > 2 * share && range->rows() > 1;
    if (rounds_left == 1 || (is_last && !is_too_large)) {
      rows_before_.push_back(before);
      ranges_.push_back(std::move(range));
    } else {
      split(*std::exchange(range, nullptr), share, rounds_left - 1);
    }
  }
}

void Sorter::read(size_t morsel, const Emit& emit) {
  if (ordered_) {
    const Batch rows = ordered_->take(morsel);
    return emit(rows.slice(0, std::min(rows.rows, limit_ - rows_before_[morsel])));
  }
  if (ranges_.empty()) {
    const size_t first = morsel * morsel_rows_;
    return emit(whole_.take(order_.slice(first, std::min(morsel_rows_, limit_ - first))));
  }
  const Batch rows = take_whole(*std::exchange(ranges_[morsel], nullptr));
  emit(rows.take(order_of(rows).slice(0, std::min(rows.rows, limit_ - rows_before_[morsel]))));
}

Indices Sorter::order_of_keys(const Batch& keys) const {
  std::vector<SortOrder> orders = orders_;
  orders.emplace_back();
  return sort_rows(keys.columns, orders, keys.rows);
}

Batch Sorter::choose_bounds(const BatchStore& store, size_t ranges) const {
  // Odd, so that it does not fall in step with data that repeats by powers of two.
  const size_t step = (store.rows() / (ranges * kSamplesPerRange)) | 1;
  std::vector<Batch> samples(store.size());
  parallel_for(store.size(), [&](size_t i) {
    const size_t first_row = store.first_row_of(i);
    Vector<uint32_t> picked;
    for (size_t row = (step - first_row % step) % step; row < store.rows_of(i); row += step) {
      picked.push_back(static_cast<uint32_t>(row));
    }
    if (picked.empty()) return;
    samples[i] = compacted(numbered(store.read(i, keys_), first_row).take(std::move(picked)));
  });
  std::erase_if(samples, [](const Batch& sample) { return sample.rows == 0; });
  const Batch sample = concat_batches(types_of(samples[0].columns), samples);
  const Indices order = order_of_keys(sample);
  ranges = std::min(ranges, sample.rows);
  Vector<uint32_t> picked;
  for (size_t range = 1; range < ranges; ++range)
    picked.push_back(order[range * sample.rows / ranges]);
  return compacted(sample.take(std::move(picked)));
}

// The bounds are sorted in among the run's rows, and show where to cut it.
void Sorter::cut_run(const Batch& run, size_t first_row, const Batch& bounds,
                     const Stores& ranges) const {
  const std::array parts = {numbered(run.select(keys_), first_row), bounds};
  const Indices order = order_of_keys(concat_batches(types_of(bounds.columns), parts));
  for (size_t range = 0, first = 0; range < ranges.size(); ++range) {
    size_t end = first;
    while (end < order.size() && order[end] < run.rows) ++end;
    if (end > first) ranges[range]->append(run.take(order.slice(first, end - first)), first_row);
    first = end + 1;
  }
}

}  // namespace frazil
