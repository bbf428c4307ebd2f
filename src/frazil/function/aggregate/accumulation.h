// What the reductions share: visiting rows with their groups.
#pragma once

#include <bit>

#include "frazil/function/function.h"
#include "frazil/platform/cpu.h"

namespace frazil {

// Calls `visit(group, row)` for each row that `validity` does not mark null.
template <typename Visit>
void for_each_valid(const Bitmap& validity, const uint32_t* groups, size_t rows,
                    const Visit& visit) {
  if (validity) {
    for (size_t start = 0; start < rows; start += 64) {
      for (uint64_t word = validity.word(start / 64) & low_bits(rows - start); word != 0;
           word &= word - 1) {
        const size_t row = start + std::countr_zero(word);
        visit(groups != nullptr ? groups[row] : 0, row);
      }
    }
  } else if (groups != nullptr) {
#pragma GCC unroll 2
    for (size_t row = 0; row < rows; ++row) visit(groups[row], row);
  } else {
    for (size_t row = 0; row < rows; ++row) visit(0, row);
  }
}

// As for_each_valid, for a `visit` that changes `states[group]`. Where those are too many for a
// core's cache, each is asked for some rows ahead.
template <typename State, typename Visit>
void update_each(const Vector<State>& states, const Bitmap& validity, const uint32_t* groups,
                 size_t rows, const Visit& visit) {
  constexpr size_t kCachedBytes = size_t{1} << 20;
  constexpr size_t kRowsAhead = 64;
  if (groups == nullptr || states.size() * sizeof(State) <= kCachedBytes)
    return for_each_valid(validity, groups, rows, visit);
  for_each_valid(validity, groups, rows, [=, all = states.data()](size_t group, size_t row) {
    __builtin_prefetch(all + groups[std::min(row + kRowsAhead, rows - 1)]);
    visit(group, row);
  });
}

// Combines `read(row)` of all rows, with `neutral` for a null one. It takes no branch, and
// vectorises.
template <typename T, typename Read, typename Combine>
T fold_valid(const Bitmap& validity, size_t rows, T neutral, Read read, Combine combine) {
  return vectorized([=, &validity] {
    T total = neutral;
    if (!validity) {
      for (size_t row = 0; row < rows; ++row) total = combine(total, read(row));
      return total;
    }
    for (size_t start = 0; start < rows; start += 64) {
      const uint64_t word = validity.word(start / 64);
      for (uint64_t bit = 0, count = std::min<size_t>(64, rows - start); bit < count; ++bit) {
        const T value = read(start + bit);
        total = combine(total, (word >> bit & 1) != 0 ? value : neutral);
      }
    }
    return total;
  });
}

// From this many rows on average, a group's rows are quicker to take as a run than one by one.
inline constexpr size_t kLongRun = 24;

// Calls `visit(group, first_row, rows)` for each run of Accumulator::update_runs.
template <typename Visit>
void for_each_run(const Indices& offsets, size_t first_group, const Visit& visit) {
  for (size_t i = 0; i + 1 < offsets.size(); ++i)
    visit(first_group + i, offsets[i], offsets[i + 1] - offsets[i]);
}

// For a state that grows with a group's rows, so that a table cannot guess its size.
class GrowingAccumulator : public Accumulator {
 public:
  virtual size_t byte_size() const = 0;
};

template <typename State, typename... Settings>
Reduction reduction_of(Settings... settings) {
  return {[=] { return std::make_unique<State>(settings...); }};
}

// A reduction that gives the same result without its null rows.
template <typename State, typename... Settings>
Reduction null_skipping(Settings... settings) {
  Reduction reduction = reduction_of<State>(std::move(settings)...);
  reduction.skips_nulls = true;
  return reduction;
}

}  // namespace frazil
