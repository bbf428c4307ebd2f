// Sorts a store, stably, into morsels that can be read side by side.
//
// Rows that are in order already stay in their store. What fits in memory is sorted at once.
// Otherwise a sample gives the bounds of ranges of keys, runs of rows are sorted and cut at those
// bounds, and each range is sorted when it is read. A row's number is its last key there, so that
// even equal keys can be parted. Where that would make too many ranges at once, a few wide ones are
// each split again.
#pragma once

#include "frazil/algorithm/sort.h"
#include "frazil/runtime/operator.h"
#include "frazil/store/batch_store.h"

namespace frazil {

class Sorter {
 public:
  Sorter(std::vector<size_t> keys, std::vector<SortOrder> orders)
      : keys_(std::move(keys)), orders_(std::move(orders)) {}

  // Takes over the sealed store, and returns the number of morsels. Rows past `limit` are dropped.
  size_t sort(std::shared_ptr<BatchStore> rows, size_t limit = SIZE_MAX);
  // Each morsel may be read once.
  void read(size_t morsel, const Emit& emit);

  size_t rows_before(size_t morsel) const { return rows_before_[morsel]; }
  size_t morsel_of(size_t row) const {
    return std::ranges::upper_bound(rows_before_, row) - rows_before_.begin() - 1;
  }

  Indices order_of(const Batch& batch) const;
  const std::vector<size_t>& keys() const { return keys_; }
  const std::vector<SortOrder>& orders() const { return orders_; }

 private:
  using Stores = std::vector<std::unique_ptr<BatchStore>>;

  // Adds to `ranges_`, which each hold about `share` bytes.
  void split(BatchStore& store, size_t share, size_t rounds_left);
  Indices order_of_keys(const Batch& keys) const;
  Batch choose_bounds(const BatchStore& store, size_t ranges) const;
  void cut_run(const Batch& run, size_t first_row, const Batch& bounds, const Stores& ranges) const;

  std::vector<size_t> keys_;
  std::vector<SortOrder> orders_;
  size_t limit_ = SIZE_MAX;
  size_t morsel_rows_ = 0;
  std::shared_ptr<BatchStore> ordered_;
  Batch whole_;
  Indices order_;
  Stores ranges_;
  std::vector<size_t> rows_before_;
};

}  // namespace frazil
