#include "frazil/operator/join/chunked_build.h"

#include <numeric>

#include "frazil/column/expanded_bytes.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

// A chunk is planned to take one share. Its table may take this many, as keys are uneven.
constexpr size_t kSharesForTable = 4;

std::vector<size_t> first_numbers(size_t count) {
  std::vector<size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Column chunk_numbers(size_t chunk, size_t rows) {
  return Column::constant(positions_from(chunk, 1), rows);
}

Grouper distinct_keys(const BatchStore& probe, std::span<const size_t> keys, size_t first,
                      size_t count) {
  Grouper grouper(types_at(probe, keys));
  probe.read_rows(first, count, keys, [&](const Batch& batch) {
    check_stop();
    grouper.insert(batch.columns, batch.rows, Vector<uint32_t>(batch.rows).data());
  });
  return grouper;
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

ChunkedBuild::ChunkedBuild(const JoinLayout& layout, BatchStore& build, const BatchStore& probe,
                           std::span<const size_t> keys, size_t chunk_rows) {
  const size_t count = divide_up(probe.rows(), chunk_rows);
  chunks_.emplace(layout.build.types, first_numbers(count + 1));
  if (count == 1) {
    keep_matching(layout, build, distinct_keys(probe, keys, 0, chunk_rows));
    return;
  }
  SpilledJoin dealing(dealing_layout(layout, types_at(probe, keys)), build);
  const size_t step = std::max<size_t>(1, count / (settings().threads * Partitions::kCount));
  parallel_for(divide_up(count, step), [&](size_t task) {
    Partitions::Writer writer(dealing.probe_rows());
    for (size_t chunk = task * step; chunk < std::min(count, (task + 1) * step); ++chunk) {
      Grouper grouper = distinct_keys(probe, keys, chunk * chunk_rows, chunk_rows);
      Batch distinct{grouper.size()};
      distinct.columns = grouper.finish();
      distinct.columns.push_back(chunk_numbers(chunk, distinct.rows));
      writer.add(std::move(distinct), task);
    }
    writer.flush();
  });
  parallel_for(dealing.prepare(), [&](size_t partition) {
    RowBuckets::Writer writer(*chunks_);
    dealing.produce(partition, [&](const Batch& needed) {
      check_stop();
      if (needed.rows == 0) return;
      for_each_slice(needed, batch_byte_limit(), [&](Batch part) { writer.add(std::move(part)); });
    });
    writer.flush();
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
