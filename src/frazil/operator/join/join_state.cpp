#include "frazil/operator/join/join_state.h"

#include "frazil/column/expanded_bytes.h"
#include "frazil/context/budget.h"
#include "frazil/operator/operators.h"

namespace frazil {
namespace {

// Chunks cost more than partitions for each join, so they pay only from this many joins in a row,
// or where they spare a sort.
constexpr size_t kJoinsWorthChunks = 3;

std::vector<ColumnId> probe_key_ids(const JoinState& state) {
  return state.join.builds_left ? state.join.right_keys : state.join.left_keys;
}

// A later join can share the chunks if it sees no other rows, and its keys are among those kept.
std::vector<JoinState*> possible_sharers(JoinState& first) {
  std::vector<JoinState*> sharers;
  for (JoinState* state = &first; state != nullptr; state = state->next.get()) {
    if (state->layout.build.unpaired != JoinLayout::Unpaired::None) break;
    if (state->table) continue;
    const bool has_keys = std::ranges::all_of(probe_key_ids(*state), [&](ColumnId id) {
      return std::ranges::binary_search(first.probe_columns, id);
    });
    if (!has_keys || !ChunkedBuild::suits(state->layout)) break;
    sharers.push_back(state);
    // Its first rows go on ahead of the chunks.
    if (first.may_stop_early) break;
  }
  return sharers;
}

// What a hash table takes for each row's copy of its strings and nested keys, judged by a few
// batches. It keeps a nested key twice, and copies it once more to hand it back.
size_t copied_key_bytes(const BatchStore& rows, std::span<const size_t> keys) {
  constexpr size_t kSampledBatches = 4;
  size_t most = 0;
  for (size_t i = 0; i < rows.size(); i += divide_up(rows.size(), kSampledBatches)) {
    size_t bytes = 0;
    for (const size_t key : keys) {
      const DataType& type = rows.types()[key];
      if (type.storage() < Storage::View) continue;
      bytes += expanded_bytes(rows.read(i, {&key, 1})) * (type.is_nested() ? 3 : 1);
    }
    most = std::max(most, bytes / std::max<size_t>(1, rows.rows_of(i)));
  }
  return most;
}

}  // namespace

void JoinState::choose_spilling() {
  if (table || leader != nullptr) return;
  sharers = possible_sharers(*this);
  if (sharers.size() < (layout.keeps_order ? 1 : kJoinsWorthChunks)) {
    sharers.clear();
    spilled.emplace(layout, *build_rows);
    return;
  }
  kept_rows.emplace(layout.probe.types);
  for (JoinState* later : std::span(sharers).subspan(1)) later->leader = this;
}

size_t JoinState::cut_into_chunks() {
  kept_rows->seal();
  if (kept_rows->rows() == 0) return 0;
  // Each probing row is taken to need one build row of each join.
  size_t row_bytes = 0;
  for (const JoinState* sharer : sharers) {
    const BatchStore& build = *sharer->build_rows;
    row_bytes += kIndexRowBytes + build.byte_size() / std::max<size_t>(1, build.rows()) +
                 copied_key_bytes(*kept_rows, positions_of(probe_key_ids(*sharer), probe_columns));
  }
  chunk_rows = std::max<size_t>(1, 2 * worker_share() / row_bytes);
  for (JoinState* sharer : sharers) {
    sharer->chunks.emplace(sharer->layout, *sharer->build_rows, *kept_rows,
                           positions_of(probe_key_ids(*sharer), probe_columns), chunk_rows);
    sharer->build_rows.reset();
  }
  return divide_up(kept_rows->rows(), chunk_rows);
}

}  // namespace frazil
