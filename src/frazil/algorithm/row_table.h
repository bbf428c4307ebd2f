// A hash index over key columns that are all in memory. Unlike a Grouper it copies no key,
// and many threads build it together, so it suits keys that are many and long.
//
// Keys are equal as for a Grouper. Any number of threads may call find().
#pragma once

#include "frazil/column/column.h"

namespace frazil {

class RowTable {
 public:
  // Rows with equal keys share one of them as their *representative*, which is the first unless the
  // table is built in parallel. Fills `representatives` with that of each row.
  RowTable(std::span<const Column> keys, size_t rows, uint32_t* representatives, bool in_parallel);

  size_t key_count() const { return key_count_; }

  // The representative for each row's keys, or kNoId.
  void find(std::span<const Column> keys, size_t rows, uint32_t* representatives) const;

 private:
  size_t insert(std::span<const uint64_t> hashes, size_t first_row, uint32_t* representatives,
                bool is_shared);
  size_t position_of(uint64_t hash) const {
    return static_cast<size_t>((uint128_t{hash} * slots_.size()) >> 64);
  }

  std::vector<Column> keys_;
  Vector<uint64_t> slots_;  // The hash's low 32 bits, then a row number.
  size_t key_count_ = 0;
};

struct DenseGroups {
  Indices ids;         // For each row, in order of first appearance.
  Indices first_rows;  // For each id.
};

// Assigns dense group ids, on the calling thread only.
DenseGroups number_rows(std::span<const Column> keys, size_t rows);

}  // namespace frazil
