// The values of a sliding window, in order, with NaN last. They lie in blocks, so that a change
// moves only one block's values however wide the window is.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

class SortedValues {
 public:
  SortedValues() { clear(); }

  size_t size() const { return size_; }
  double operator[](size_t place) const;
  size_t count_below(double value) const;
  size_t count_up_to(double value) const;
  bool contains(double value) const;

  void clear();
  void insert(double value);
  void erase(double value);  // Which must be there.

 private:
  // The first block whose last value does not pass `is_before`, or else the last block.
  template <typename Test>
  size_t block_after(const Test& is_before) const;
  template <typename Test>
  size_t count(const Test& is_before) const;

  std::vector<Vector<double>> blocks_;  // Only a lone one may be empty.
  size_t size_ = 0;
};

}  // namespace frazil
