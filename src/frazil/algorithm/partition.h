// Hashing rows by key, and arranging rows by group.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

// Equal keys, as the Grouper sees them, hash alike. Each `seed` gives an independent hash.
Vector<uint64_t> hash_rows(std::span<const Column> keys, size_t rows, uint64_t seed);

struct GroupedRows {
  Indices rows;     // Group by group, and in their own order within each.
  Indices offsets;  // Where each group starts in `rows`, and where the last ends.
};

// Up to this many groups, a pass of SIMD for each beats counting, and taking a batch's rows group
// by group beats updating the groups row by row.
inline constexpr size_t kHandfulOfGroups = 8;

// Rows whose id is kNoId are left out.
GroupedRows group_rows(std::span<const uint32_t> ids, size_t groups);

// The same on all threads, for the rows of a whole table.
GroupedRows group_rows_in_parallel(std::span<const uint32_t> ids, size_t groups);

// For each row, the number of the run of `offsets` that it is in.
Vector<uint32_t> segment_ids(const Indices& offsets);

}  // namespace frazil
