// Runs any expression over rows that are cut into segments: the groups of an `agg` or `over`, or
// the one segment of a `select`. Each function is called once, for all segments.
#pragma once

#include "frazil/column/batch.h"
#include "frazil/expr/bound.h"

namespace frazil {

using ColumnsById = std::unordered_map<ColumnId, Column>;

// `columns` hold the rows that `offsets` covers. They and the results may be flat, constant or
// indexed.
std::vector<Segmented> evaluate_segments(std::span<const BoundPtr> expressions,
                                         const ColumnsById& columns, const Indices& offsets);

// Likewise, for a batch that starts with the columns of `ids`.
std::vector<Segmented> evaluate_rows(std::span<const BoundPtr> expressions,
                                     std::span<const ColumnId> ids, const Batch& rows,
                                     const Indices& offsets);

// The offsets of one segment.
Indices single_segment(size_t rows);

// A UInt64 column that counts up from `first`.
Column positions_from(uint64_t first, size_t rows);

}  // namespace frazil
