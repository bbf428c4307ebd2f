// Numbers the groups of one integer key with no table, for as long as that key ascends.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

class AscendingRuns {
 public:
  static bool supports(std::span<const DataType> key_types);

  explicit AscendingRuns(DataType type);

  size_t size() const { return keys_.size(); }

  // False, with nothing changed, if the key has a null or a descent. Otherwise it fills either
  // `ids` or, where runs are long, `starts`: each run's first row, and then the end.
  bool add(const Column& key, Vector<uint32_t>& ids, Vector<uint32_t>& starts);

  // The first and last key, as numbers that order as the keys do.
  std::pair<int64_t, int64_t> range() const {
    return {static_cast<int64_t>(keys_[0]), static_cast<int64_t>(keys_.back())};
  }
  Column finish();

 private:
  DataType type_;
  Vector<uint64_t> keys_;
  Vector<uint64_t> scratch_;
};

}  // namespace frazil
