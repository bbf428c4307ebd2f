// A join whose build side does not fit in memory.
//
// Both sides are partitioned alike, and joined pair by pair. A pair that is still too large is
// partitioned again; one key's rows that are too many are built a block at a time. Where order is
// kept, both sides carry their rows' positions, and the result is sorted by them. Most such joins
// avoid that; see chunked_build.h.
#pragma once

#include "frazil/operator/join/join_table.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/sort/sorter.h"

namespace frazil {

// The most that an index takes for each row, while it is being built.
inline constexpr size_t kIndexRowBytes = 48;

class SpilledJoin {
 public:
  // prepare() empties the sealed store. Columns past the build side's types are ignored.
  SpilledJoin(JoinLayout layout, BatchStore& build_rows);

  // For all probing rows, each with a last column of positions if order is kept.
  Partitions& probe_rows() { return *probe_; }
  bool keeps_order() const { return sorter_.has_value(); }

  // After all probing rows: the number of morsels of the result.
  size_t prepare();
  void produce(size_t index, const Emit& emit);

 private:
  void join_pair(BatchStore& build, BatchStore& probe, size_t level, const Emit& emit) const;
  void join_in_blocks(BatchStore& build, BatchStore& probe, const Emit& emit) const;

  JoinLayout layout_;
  BatchStore& build_rows_;
  size_t build_width_;
  std::optional<Partitions> build_;
  std::optional<Partitions> probe_;
  std::optional<Sorter> sorter_;
};

}  // namespace frazil
