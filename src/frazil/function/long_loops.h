// Loops over whole segments that notice Ctrl-C and timeouts, however long the segments are.
#pragma once

#include <cstddef>

#include "frazil/column/bitmap.h"
#include "frazil/context/long_loop.h"

namespace frazil {

// For loops whose rounds differ in length: calls check_stop() after every so many steps.
class StopPacer {
 public:
  void count(size_t steps = 1) {
    steps_ += steps;
    if (steps_ < kStepsBetweenStops) [[likely]]
      return;
    steps_ = 0;
    check_stop();
  }

 private:
  // A step may be a search, or a change to a tree.
  static constexpr size_t kStepsBetweenStops = size_t{1} << 14;

  size_t steps_ = 0;
};

// As Bitmap::from_test, with check_stop() now and then.
template <typename Test>
Bitmap long_test(size_t rows, const Test& test) {
  constexpr size_t kWordsBetweenStops = 256;
  return Bitmap::from_words(rows, [&](size_t index) {
    if (index % kWordsBetweenStops == kWordsBetweenStops - 1) check_stop();
    return Bitmap::word_of_tests(index * 64, rows, test);
  });
}

// Calls `visit(row)` for the rows from `first` up to `end`. The stops fall on fixed rows, so a
// series of short ranges has them too.
template <typename Visit>
[[gnu::always_inline]] inline void long_range(size_t first, size_t end, Visit visit) {
  constexpr size_t kRows = size_t{1} << 16;
  while (first < end) {
    const size_t stop = std::min(end, (first / kRows + 1) * kRows);
    for (; first < stop; ++first) visit(first);
    if (first % kRows == 0) check_stop();
  }
}

}  // namespace frazil
