// How a LongSegment works out each kind of call. Arguments and results are prepared expressions,
// and arguments of one row are literals. For this folder only.
#pragma once

#include "frazil/algorithm/sort.h"
#include "frazil/function/piecewise.h"
#include "frazil/operator/window/long_segment.h"

namespace frazil {

class RowBuckets;

// Throws a MemoryLimitError that names the function, what it needs at once, and the remedy.
[[noreturn]] void fail_to_fit(const Bound& call, std::string_view needed, std::string_view remedy);

// long_margins.cpp. The first argument's length is the result's, and the others are aligned to it.
BoundPtr keep_with_margins(LongSegment& segment, const BoundPtr& call,
                           const Piecewise::Reach& reach);
// Gives null unless the index ascends and has no null.
BoundPtr keep_by_index(LongSegment& segment, const BoundPtr& call,
                       const Piecewise::IndexReach& reach);
BoundPtr keep_by_frames(LongSegment& segment, const BoundPtr& call);

// long_frames.cpp
BoundPtr reduce_long_frames(LongSegment& segment, const BoundPtr& call, const Reduction& reduction);

// long_passes.cpp
BoundPtr keep_running(LongSegment& segment, const Bound& call, const Piecewise::Running& running);
BoundPtr keep_streamed(LongSegment& segment, const Bound& call, std::span<const BoundPtr> inputs,
                       const Piecewise::Streamed& streamed);
BoundPtr keep_separable(LongSegment& segment, const BoundPtr& call);
BoundPtr keep_spliced(LongSegment& segment, const Bound& call, const Piecewise::Spliced& spliced);
BoundPtr keep_reversed(LongSegment& segment, const BoundPtr& call);
BoundPtr find_best_place(LongSegment& segment, const Bound& call);
// The elements of a scalar call of `int_ranges`, without making its list; else null.
BoundPtr count_range(LongSegment& segment, const Bound& lists);

// long_order.cpp
// The first `limit` rows of `values` in the order of the aligned `keys`.
std::vector<BoundPtr> sort_long(LongSegment& segment, std::span<const BoundPtr> values,
                                std::span<const BoundPtr> keys, std::vector<SortOrder> orders,
                                size_t limit = SIZE_MAX);
// For `sort` and `sort_by`.
BoundPtr keep_sorted(LongSegment& segment, const Bound& call, size_t limit = SIZE_MAX);
BoundPtr keep_ranks(LongSegment& segment, const Bound& call);
// Puts each row of `values` at its number, which is a UInt64.
BoundPtr put_back(LongSegment& segment, const BoundPtr& values, const BoundPtr& numbers);
// For RowBuckets that put this many rows back in order.
Pieces bucket_bounds(size_t rows, size_t row_bytes);
// The first column of buckets that have all their rows.
BoundPtr keep_buckets(LongSegment& segment, const DataType& type, RowBuckets& buckets,
                      const Pieces& bounds);

// long_lookups.cpp
BoundPtr gather_long(LongSegment& segment, const BoundPtr& values, const BoundPtr& indices,
                     bool null_on_oob);
BoundPtr search_long(LongSegment& segment, const Bound& call);
BoundPtr count_firsts(LongSegment& segment, const BoundPtr& values);

// long_sample.cpp
BoundPtr sample_long(LongSegment& segment, const BoundPtr& values, Draw draw);

// long_summary.cpp. One row, for a reduction, `n_unique`, `median` or `quantile`. The argument of a
// DistinctSummary need not be prepared.
Column summarise_long_segment(LongSegment& segment, const BoundPtr& call);

}  // namespace frazil
