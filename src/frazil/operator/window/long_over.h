// `over` on rows that may be too many to load. They are partitioned by their keys, beside their
// numbers, and a key with too many rows is a LongSegment of its own.
#pragma once

#include "frazil/operator/window/long_segment.h"

namespace frazil {

class Partitions;
class RowBuckets;

// The sealed partitions have the columns `ids`, and then the rows' numbers. `keys` are positions
// among those. Adds the windows' results for each row to `buckets`.
void evaluate_partitions(Partitions& partitions, std::vector<ColumnId> ids,
                         std::span<const size_t> keys, std::span<const BoundPtr> windows,
                         RowBuckets& buckets);

// LongSegment::prepare, for an `over`.
BoundPtr prepare_window(LongSegment& segment, const BoundPtr& window);

}  // namespace frazil
