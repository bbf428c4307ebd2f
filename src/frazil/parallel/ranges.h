// Loops over many rows, shared between threads.
#pragma once

#include <algorithm>

#include "frazil/base/numbers.h"
#include "frazil/context/settings.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {

// Splits rows into ranges that are long enough to repay the cost of a task, and short enough that a
// cancelled query stops promptly.
class Ranges {
 public:
  explicit Ranges(size_t rows) : rows_(rows), step_(settings().batch_rows * kBatchesInRange) {}

  size_t count() const { return divide_up(rows_, step_); }

  // Calls `visit(number, first, end)` for each range.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    if (rows_ <= step_) return rows_ > 0 ? visit(0, 0, rows_) : void();
    parallel_for(count(), [&](size_t i) { visit(i, i * step_, std::min(rows_, (i + 1) * step_)); });
  }

  // Calls `visit(row)` for each row. It should capture by value, to keep its pointers in registers.
  template <typename Visit>
  void for_each_row(const Visit& visit) const {
    for_each([&](size_t, size_t first, size_t end) {
      const Visit own = visit;
      for (size_t row = first; row < end; ++row) own(row);
    });
  }

 private:
  static constexpr size_t kBatchesInRange = 4;

  size_t rows_;
  size_t step_;
};

}  // namespace frazil
