// One worker's candidates for the first rows of a sort. It gets the rows in order.
#pragma once

#include <optional>

#include "frazil/expr/evaluator.h"
#include "frazil/operator/sort/sorter.h"

namespace frazil {

class BestRows {
 public:
  // Beyond this many batches of best rows, sorting all rows once is as quick.
  static constexpr size_t kMostBatches = 8;

  // `key_count` leaves out any key that only keeps the rows' order. The candidates go to `store`,
  // under `morsel`.
  BestRows(const Sorter& sorter, size_t key_count, size_t limit, BatchStore& store, size_t morsel)
      : sorter_(sorter), key_count_(key_count), limit_(limit), store_(store), morsel_(morsel) {}

  void add(Batch batch);
  void flush();

 private:
  void keep_best();
  void set_bound(const Scalar& last);

  const Sorter& sorter_;
  size_t key_count_;
  size_t limit_;
  BatchStore& store_;
  size_t morsel_;
  std::vector<Batch> held_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  std::optional<Evaluator> rivals_;
};

}  // namespace frazil
