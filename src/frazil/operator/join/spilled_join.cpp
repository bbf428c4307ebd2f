#include "frazil/operator/join/spilled_join.h"

#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/operator/join/tested_probe.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

using Unpaired = JoinLayout::Unpaired;

// A table takes this much for each row, however narrow the rows are.
constexpr size_t kTableRowBytes = 16;

size_t table_bytes(const BatchStore& build) {
  return std::max(build.byte_size(), build.rows() * kTableRowBytes);
}

}  // namespace

SpilledJoin::SpilledJoin(JoinLayout layout, BatchStore& build_rows)
    : layout_(std::move(layout)),
      build_rows_(build_rows),
      build_width_(layout_.build.types.size()) {
  if (layout_.keeps_order) {
    const size_t width = layout_.output_width();
    for (JoinLayout::Side* side : {&layout_.probe, &layout_.build}) {
      side->places.push_back(layout_.output_width());
      side->passed.push_back(side->types.size());
      side->types.push_back(UInt64);
    }
    sorter_.emplace(std::vector{width, width + 1}, std::vector<SortOrder>(2, {.nulls_last = true}));
  }
  build_.emplace(layout_.build.types, layout_.build.keys);
  probe_.emplace(layout_.probe.types, layout_.probe.keys);
}

size_t SpilledJoin::prepare() {
  build_->add_all(build_rows_, /*in_parallel=*/true, [&](Batch batch, size_t first_row) {
    batch.columns.resize(build_width_);
    if (layout_.keeps_order) batch.columns.push_back(positions_from(first_row, batch.rows));
    return batch;
  });
  build_->seal(/*always_spread=*/true);
  probe_->seal(/*always_spread=*/true);
  if (!sorter_) return Partitions::kCount;
  std::vector<DataType> types(layout_.output_width());
  for (const JoinLayout::Side* side : {&layout_.probe, &layout_.build}) {
    for (size_t i = 0; i < side->places.size(); ++i)
      types[side->places[i]] = side->types[side->passed[i]];
  }
  if (layout_.mark_place) types[*layout_.mark_place] = Boolean;
  const auto results = std::make_shared<BatchStore>(std::move(types));
  parallel_for(Partitions::kCount, [&](size_t index) {
    BatchStore::Writer writer(*results);
    join_pair((*build_)[index], (*probe_)[index], 0, [&](Batch batch) {
      check_stop();
      if (batch.rows > 0) writer.add(std::move(batch), index);
    });
    writer.flush();
  });
  results->seal();
  return sorter_->sort(results);
}

void SpilledJoin::produce(size_t index, const Emit& emit) {
  if (!sorter_) return join_pair((*build_)[index], (*probe_)[index], 0, emit);
  sorter_->read(index, [&](Batch batch) {
    batch.columns.resize(batch.columns.size() - 2);
    emit(std::move(batch));
  });
}

void SpilledJoin::join_pair(BatchStore& build, BatchStore& probe, size_t level,
                            const Emit& emit) const {
  if (build.rows() == 0 && !layout_.probe.keeps_unmatched()) return;
  if (probe.rows() == 0 && !layout_.build.keeps_unmatched()) return;
  const size_t share = worker_share();
  if (table_bytes(build) <= share || level == Partitions::kMaxLevel || layout_.build.keys.empty()) {
    return join_in_blocks(build, probe, emit);
  }
  const size_t count = Partitions::finer_count(level, table_bytes(build) / share);
  Partitions finer_build(build.types(), layout_.build.keys, level + 1, count);
  Partitions finer_probe(probe.types(), layout_.probe.keys, level + 1, count);
  for (const auto& [finer, store] :
       {std::pair(&finer_build, &build), std::pair(&finer_probe, &probe)}) {
    finer->add_all(*store, /*in_parallel=*/false);
    finer->seal(/*always_spread=*/true);
  }
  for (size_t i = 0; i < count; ++i) {
    // Hashing again would not part what is nearly all one key.
    const bool is_one_key = finer_build[i].rows() > build.rows() / 2;
    join_pair(finer_build[i], finer_probe[i], is_one_key ? Partitions::kMaxLevel : level + 1, emit);
  }
}

void SpilledJoin::join_in_blocks(BatchStore& build, BatchStore& probe, const Emit& emit) const {
  const std::vector<size_t> starts =
      build.cut_into_runs(worker_share() / kTableRowBytes, worker_share());
  const bool tracks_probes = layout_.probe.unpaired != Unpaired::None;
  const std::function<bool(Batch)> pass_on = [&](Batch pairs) {
    emit(std::move(pairs));
    return true;
  };
  std::vector<Bitmap> unmatched(probe.size());  // Absent while all are.
  for (size_t block = 0; block + 1 < starts.size(); ++block) {
    JoinTable table(layout_, take_run(build, starts[block], starts[block + 1]), probe.rows());
    JoinTable::Scratch scratch;
    std::optional<TestedProbe> tested;
    if (layout_.tests_pairs()) tested.emplace(table);
    for (size_t i = 0; i < probe.size(); ++i) {
      check_stop();
      const Batch batch = probe.read(i);
      Vector<uint32_t> ids = table.find(batch, scratch);
      const Bitmap found =
          tested ? tested->probe(batch, ids, Unpaired::None, pass_on)
                 : Bitmap::from_test(batch.rows, [&](size_t row) { return ids[row] != kNoId; });
      if (!tested) table.probe(batch, std::move(ids), Unpaired::None, pass_on);
      if (layout_.is_single && intersect(unmatched[i], found, batch.rows).count_set(batch.rows) <
                                   found.count_set(batch.rows))
        fail_second_match();
      if (tracks_probes)
        unmatched[i] = intersect(unmatched[i], invert(found, batch.rows), batch.rows);
    }
    if (layout_.build.unpaired != Unpaired::None) emit(table.unpaired_rows(0, table.size()));
  }
  for (size_t i = 0; i < probe.size(); ++i) {
    const size_t rows = probe.rows_of(i);
    const Bitmap is_matched =
        unmatched[i] ? invert(unmatched[i], rows) : Bitmap::filled(rows, false);
    const size_t unwanted = layout_.probe.unpaired == Unpaired::Matched ? 0 : rows;
    if (!tracks_probes || (!layout_.mark_place && is_matched.count_set(rows) == unwanted)) {
      probe.drop(i);
      continue;
    }
    emit(layout_.unpaired_rows(layout_.probe, probe.take(i).select(layout_.probe.passed),
                               is_matched));
  }
  build.clear();
  probe.clear();
}

}  // namespace frazil
