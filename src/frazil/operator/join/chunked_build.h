// A build side that does not fit in memory, dealt out to chunks of probing rows. Each chunk gets
// the build rows with the keys that it has, and is then joined in memory.
//
// Only the probing rows' keys are partitioned, and not even those if the build side's keys fit. The
// rows themselves stay in order and are written once, even for a chain of such joins, where
// partitioning would write ever wider rows for each.
#pragma once

#include "frazil/operator/join/prober.h"
#include "frazil/operator/join/spilled_join.h"
#include "frazil/operator/row_buckets.h"

namespace frazil {

class ChunkedBuild {
 public:
  // False where build rows come out alone, or where copies of them could far outnumber the results.
  static bool suits(const JoinLayout& layout);

  // Both stores are sealed. `keys` are positions in `probe`, each `chunk_rows` of whose rows are a
  // chunk. Empties `build` unless there is only one chunk.
  ChunkedBuild(const JoinLayout& layout, BatchStore& build, const BatchStore& probe,
               std::span<const size_t> keys, size_t chunk_rows);

  // From any thread, once for each chunk. The rows have one more column than the build side.
  BatchStore& rows_for(size_t chunk) { return chunks_->open(chunk); }

 private:
  // The probing rows, and how they are cut.
  struct Chunks;

  void deal_by_partitions(const JoinLayout& layout, BatchStore& build, const Chunks& chunks);
  void deal_by_index(const JoinLayout& layout, BatchStore& build, const Chunks& chunks);
  void keep_matching(const JoinLayout& layout, const BatchStore& build, const Grouper& keys);

  std::optional<RowBuckets> chunks_;
};

// Joins the probing rows of one chunk, in order. One thread uses it.
class ChunkJoin {
 public:
  using PassOn = std::function<bool(Batch)>;

  ChunkJoin(const JoinLayout& layout, BatchStore& build, size_t expected_probes);

  void push(Batch batch, const PassOn& pass_on);
  void finish(const PassOn& pass_on);

 private:
  std::optional<JoinTable> table_;
  std::optional<Prober> prober_;
  // Instead of those, where some keys have so many rows that even a chunk's do not fit.
  std::optional<SpilledJoin> spilled_;
  std::optional<Partitions::Writer> writer_;
  size_t rows_ = 0;
};

}  // namespace frazil
