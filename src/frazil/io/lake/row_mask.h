// A bit for each stored row of a data file, which is set while the row is live.
#pragma once

#include "frazil/base/check.h"
#include "frazil/column/bitmap.h"

namespace frazil::lake {

class RowMask {
 public:
  explicit RowMask(size_t rows) : rows_(rows), words_(divide_up(rows, 64), ~uint64_t{0}) {}

  // Both throw ComputeError for a row that the file lacks.
  void remove(uint64_t row) {
    if (row >= rows_) fail_beyond(row);
    words_[row / 64] &= ~(uint64_t{1} << (row % 64));
  }
  // The rows whose bits are set, among the 64 from `first`, which is a multiple of 64.
  void remove_word(uint64_t first, uint64_t rows) {
    if (rows == 0) return;
    const uint64_t last = first + std::bit_width(rows) - 1;
    if (last >= rows_) fail_beyond(last);
    words_[first / 64] &= ~rows;
  }

  Bitmap live() const { return Bitmap(words_.share()); }
  size_t removed_rows() const { return rows_ == 0 ? 0 : rows_ - live().count_set(rows_); }
  size_t byte_size() const { return words_.size() * sizeof(uint64_t); }

 private:
  [[noreturn]] void fail_beyond(uint64_t row) const {
    fail<ComputeError>("it deletes row {} of a file with {} rows", static_cast<int64_t>(row),
                       rows_);
  }

  size_t rows_;
  Vector<uint64_t> words_;
};

}  // namespace frazil::lake
