#include "frazil/operator/join/chunked_build.h"

#include "frazil/column/expanded_bytes.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

// A chunk is planned to take two shares. Its table may take this many, as keys are uneven.
constexpr size_t kSharesForTable = 4;
constexpr size_t kRangesForThread = 4;

Column chunk_numbers(size_t chunk, size_t rows) {
  return Column::constant(positions_from(chunk, 1), rows);
}

void write_in_slices(const Batch& rows, RowBuckets::Writer& writer) {
  check_stop();
  if (rows.rows == 0) return;
  for_each_slice(rows, batch_byte_limit(), [&](Batch part) { writer.add(std::move(part)); });
}

bool has_room_for_keys(const JoinLayout& layout, const BatchStore& build) {
  const size_t row_bytes = kIndexRowBytes + sizeof(uint32_t) * settings().threads;
  const auto fits = [&](size_t key_bytes) {
    return fits_in_memory(build.rows() * row_bytes + 2 * key_bytes);
  };
  if (build.rows() == 0 || build.rows() >= kMaxColumnRows) return false;
  size_t key_bytes = 0;
  for (size_t i = 0; i < build.size() && fits(key_bytes); ++i)
    key_bytes += expanded_bytes(build.read(i, layout.build.keys));
  return fits(key_bytes);
}

// The join of each chunk's distinct keys with the build side, which gives build rows followed by
// the number of a chunk that needs them.
JoinLayout dealing_layout(const JoinLayout& layout, std::vector<DataType> key_types) {
  const size_t width = layout.build.types.size();
  JoinLayout dealing{.emits_pairs = layout.emits_pairs, .nulls_equal = layout.nulls_equal};
  dealing.build = {layout.build.types, layout.build.keys};
  dealing.probe = {key_types, first_numbers(key_types.size())};
  if (layout.emits_pairs) {
    dealing.build.passed = dealing.build.places = first_numbers(width);
  } else {
    // The build side is nothing but keys, and one row for each is enough.
    dealing.probe.unpaired = JoinLayout::Unpaired::Matched;
    dealing.probe.passed = dealing.probe.keys;
    dealing.probe.places = layout.build.keys;
  }
  dealing.probe.types.push_back(UInt64);
  dealing.probe.passed.push_back(key_types.size());
  dealing.probe.places.push_back(width);
  return dealing;
}

}  // namespace

bool ChunkedBuild::suits(const JoinLayout& layout) {
  const JoinLayout::Side& build = layout.build;
  return build.unpaired == JoinLayout::Unpaired::None && !build.keys.empty() &&
         layout.ranges.empty() &&
         (layout.emits_pairs ||
          (layout.condition.empty() &&
           std::ranges::is_permutation(build.keys, first_numbers(build.types.size()))));
}

struct ChunkedBuild::Chunks {
  const BatchStore& probe;
  std::span<const size_t> keys;
  size_t rows;  // Of each.

  size_t count() const { return divide_up(probe.rows(), rows); }

  void read_keys(size_t chunk, const std::function<void(Batch)>& visit) const {
    check_stop();
    probe.read_rows(chunk * rows, rows, keys, visit);
  }

  Grouper distinct_keys(size_t chunk) const {
    Grouper grouper(types_at(probe, keys), std::min(rows, probe.rows()));
    read_keys(chunk, [&](const Batch& batch) {
      grouper.insert(batch.columns, batch.rows, Vector<uint32_t>(batch.rows).data());
    });
    return grouper;
  }

  // Calls `task(first, end)` on all threads, for ranges long enough to fill a writer's buffer.
  void in_ranges(const std::function<void(size_t, size_t)>& task) const {
    const size_t step = divide_up(count(), settings().threads * kRangesForThread);
    parallel_for(divide_up(count(), step),
                 [&](size_t i) { task(i * step, std::min(count(), (i + 1) * step)); });
  }
};

ChunkedBuild::ChunkedBuild(const JoinLayout& layout, BatchStore& build, const BatchStore& probe,
                           std::span<const size_t> keys, size_t chunk_rows) {
  const Chunks chunks{probe, keys, chunk_rows};
  chunks_.emplace(layout.build.types, first_numbers(chunks.count() + 1));
  if (chunks.count() == 1) {
    keep_matching(layout, build, chunks.distinct_keys(0));
  } else if (layout.emits_pairs && has_room_for_keys(layout, build)) {
    deal_by_index(layout, build, chunks);
  } else {
    deal_by_partitions(layout, build, chunks);
  }
}

void ChunkedBuild::deal_by_partitions(const JoinLayout& layout, BatchStore& build,
                                      const Chunks& chunks) {
  SpilledJoin dealing(dealing_layout(layout, types_at(chunks.probe, chunks.keys)), build);
  chunks.in_ranges([&](size_t first, size_t end) {
    Partitions::Writer writer(dealing.probe_rows());
    for (size_t chunk = first; chunk < end; ++chunk) {
      Grouper grouper = chunks.distinct_keys(chunk);
      Batch distinct{grouper.size()};
      distinct.columns = grouper.finish();
      distinct.columns.push_back(chunk_numbers(chunk, distinct.rows));
      writer.add(std::move(distinct), first);
    }
    writer.flush();
  });
  parallel_for(dealing.prepare(), [&](size_t partition) {
    RowBuckets::Writer writer(*chunks_);
    dealing.produce(partition, [&](const Batch& needed) { write_in_slices(needed, writer); });
    writer.flush();
  });
}

// Looks up which build rows each chunk needs, and then reads the build side once, run by run.
void ChunkedBuild::deal_by_index(const JoinLayout& layout, BatchStore& build,
                                 const Chunks& chunks) {
  const std::vector<size_t> starts = build.cut_into_runs(SIZE_MAX, worker_share());
  RowBuckets needs({UInt64}, row_bounds(build, starts));  // A chunk, and a row that it needs.
  {
    const size_t key_count = layout.build.keys.size();
    JoinLayout lookup{.nulls_equal = layout.nulls_equal};
    lookup.probe = {types_at(build, layout.build.keys), first_numbers(key_count)};
    lookup.build = {lookup.probe.types, lookup.probe.keys, {key_count}, {0}};
    lookup.build.types.push_back(UInt64);
    Batch numbered = read_whole(build, layout.build.keys);
    numbered.columns.push_back(positions_from(0, numbered.rows));
    JoinTable table(lookup, std::exchange(numbered, {}), chunks.probe.rows());
    chunks.in_ranges([&](size_t first, size_t end) {
      RowBuckets::Writer writer(needs);
      JoinTable::Scratch scratch;
      Vector<uint32_t> last_chunks(build.rows() + 1, kNoId);  // By key, and one for no key.
      for (auto chunk = static_cast<uint32_t>(first); chunk < end; ++chunk) {
        chunks.read_keys(chunk, [&](const Batch& keys) {
          Vector<uint32_t> ids = table.find(keys, scratch);
          for (uint32_t& id : ids) {
            uint32_t& last = last_chunks[std::min<size_t>(id, build.rows())];
            id = std::exchange(last, chunk) == chunk ? kNoId : id;
          }
          table.probe(keys, std::move(ids), JoinLayout::Unpaired::None, [&](const Batch& rows) {
            check_stop();
            if (rows.rows > 0)
              writer.add({rows.rows, {chunk_numbers(chunk, rows.rows), rows.columns[0]}});
            return true;
          });
        });
      }
      writer.flush();
    });
  }
  parallel_for(starts.size() - 1, [&](size_t run) {
    const size_t first_row = build.first_row_of(starts[run]);
    const Batch rows = take_run(build, starts[run], starts[run + 1]);
    BatchStore& wanted = needs.open(run);
    for (size_t i = 0; i < wanted.size(); ++i) {
      const Batch pairs = wanted.take(i);
      Vector<uint32_t> picked(pairs.rows);
      std::transform(pairs.columns[1].values<uint64_t>(),
                     pairs.columns[1].values<uint64_t>() + pairs.rows, picked.begin(),
                     [=](uint64_t row) { return row - first_row; });
      Batch needed = rows.take(std::move(picked));
      needed.columns.push_back(pairs.columns[0]);
      check_stop();
      for_each_slice(needed, batch_byte_limit(),
                     [&](const Batch& part) { chunks_->add(part, run); });
    }
  });
}

void ChunkedBuild::keep_matching(const JoinLayout& layout, const BatchStore& build,
                                 const Grouper& keys) {
  BatchStore& kept = chunks_->open(0);  // It is sealed again when it is next opened.
  parallel_for(build.size(), [&](size_t i) {
    const Batch candidates = build.read(i, layout.build.keys);
    Vector<uint32_t> ids(candidates.rows);
    Grouper::Lookup lookup;
    keys.find(candidates.columns, candidates.rows, ids.data(), lookup);
    const Indices rows = Indices::of_set_bits(
        Bitmap::from_test(ids.size(), [&](size_t row) { return ids[row] != kNoId; }), ids.size());
    if (rows.empty()) return;
    Batch needed = build.read(i).take(rows);
    needed.columns.push_back(chunk_numbers(0, needed.rows));
    kept.append(std::move(needed), i);
  });
}

ChunkJoin::ChunkJoin(const JoinLayout& layout, BatchStore& build, size_t expected_probes) {
  if (build.byte_size() + build.rows() * kIndexRowBytes <= kSharesForTable * worker_share()) {
    prober_.emplace(table_.emplace(layout, take_whole(build), expected_probes), layout);
  } else {
    writer_.emplace(spilled_.emplace(layout, build).probe_rows());
  }
}

void ChunkJoin::push(Batch batch, const PassOn& pass_on) {
  if (prober_) return prober_->probe(batch, pass_on);
  if (spilled_->keeps_order()) batch.columns.push_back(positions_from(rows_, batch.rows));
  rows_ += batch.rows;
  writer_->add(std::move(batch), 0);
}

void ChunkJoin::finish(const PassOn& pass_on) {
  if (!spilled_) return;
  writer_->flush();
  bool is_wanted = true;
  for (size_t part = 0, count = spilled_->prepare(); part < count && is_wanted; ++part)
    spilled_->produce(part,
                      [&](Batch batch) { is_wanted = is_wanted && pass_on(std::move(batch)); });
}

}  // namespace frazil
