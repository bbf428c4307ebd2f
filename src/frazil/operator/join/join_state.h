// What the three operators of a join on equal keys share, and the two ways in which they can go
// when the build side does not fit in memory.
#pragma once

#include "frazil/operator/join/chunked_build.h"
#include "frazil/plan/plan.h"

namespace frazil {

struct JoinState {
  const Join& join;
  JoinLayout layout;
  const std::vector<ColumnId>& probe_columns;
  size_t expected_probes;
  RuntimeFilters& filters;
  std::shared_ptr<BatchStore> build_rows;

  // The next join that the rows probe, if only filters and computed columns lie between.
  std::shared_ptr<JoinState> next;
  bool may_stop_early = false;  // A short slice waits for its first rows.

  // Set once the build side is in, if it fits.
  std::optional<JoinTable> table;

  // Otherwise choose_spilling() sets one of these three.
  std::optional<SpilledJoin> spilled;
  std::optional<BatchStore> kept_rows;  // The probing rows, which then go on in chunks.
  const JoinState* leader = nullptr;    // An earlier join, whose chunks this one shares.

  std::vector<JoinState*> sharers;  // With `kept_rows`: this join, and those that it leads.
  std::optional<ChunkedBuild> chunks;
  size_t chunk_rows = 0;
  size_t first_chunk_morsel = 0;

  // Before any probing row arrives, for each join in the order in which the rows reach them.
  void choose_spilling();
  // After all probing rows are kept: deals out the sharers' build sides. Returns how many chunks.
  size_t cut_into_chunks();
};

}  // namespace frazil
