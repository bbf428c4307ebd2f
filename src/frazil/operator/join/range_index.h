// Finds the build rows that pass one or two comparisons with a probing row, among those of its key,
// in time that follows the number found.
//
// A key's rows are sorted by the first comparison, so that those which pass it come first. A tree
// holds the most promising value for the second, for ever larger runs of them.
#pragma once

#include <functional>

#include "frazil/column/batch.h"

namespace frazil {

// Positions in the two sides' batches.
struct RangeTest {
  size_t build;
  size_t probe;
  bool build_is_less;
  bool is_strict;
};

class RangeIndex {
 public:
  // `keys` has the id of each row's key, or kNoId.
  RangeIndex(std::span<const RangeTest> tests, const Batch& rows, std::span<const uint32_t> keys,
             size_t key_count);

  // Calls `visit` with each probing row that has partners, in order, until it returns false. It may
  // reorder the partners.
  using Visit = std::function<bool(uint32_t row, std::span<uint32_t> partners)>;
  void search(const Batch& probes, std::span<const uint32_t> keys, const Visit& visit) const;

 private:
  Vector<uint32_t> ends_of_first(const Batch& probes, std::span<const uint32_t> keys) const;

  std::span<const RangeTest> tests_;
  Indices rows_;
  Indices offsets_;  // Where each key's rows start.
  Column first_;
  std::vector<Column> levels_;  // The second values, then the best of each few of them, and so on.
};

}  // namespace frazil
