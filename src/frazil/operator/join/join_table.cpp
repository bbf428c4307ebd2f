#include "frazil/operator/join/join_table.h"

#include "frazil/algorithm/partition.h"
#include "frazil/column/gather.h"
#include "frazil/context/settings.h"
#include "frazil/parallel/ranges.h"
#include "frazil/platform/cpu.h"

namespace frazil {
namespace {

// With fewer rows than this for each key, trying all is quicker than searching them.
constexpr size_t kRowsWorthSearching = 8;
// One thread fills a Grouper with this many batches in a few milliseconds. It is quicker to probe.
constexpr size_t kGrouperBatches = 16;
// Above this many, that no longer pays if the other threads would probe fewer rows each. On 16,
// 200,000 texts that 400,000 probe are estimated at 8.5 ms with a Grouper, and 2.5 without.
constexpr size_t kAlwaysGrouperBatches = 2;

bool is_built_on_all_threads(size_t rows, size_t expected_probes) {
  const size_t batches =
      rows * (settings().threads - 1) > expected_probes ? kAlwaysGrouperBatches : kGrouperBatches;
  return rows > settings().batch_rows * batches;
}

Bitmap found_bits(const Vector<uint32_t>& ids) {
  return vectorized([rows = ids.size(), data = ids.data()] {
    return Bitmap::from_test(rows, [=](size_t row) { return data[row] != kNoId; });
  });
}

size_t count_missing(const Vector<uint32_t>& ids) {
  return vectorized([rows = ids.size(), data = ids.data()] {
    uint32_t missing = 0;
    for (size_t row = 0; row < rows; ++row) missing += data[row] == kNoId ? 1 : 0;
    return missing;
  });
}

// The rows that have an id. Their ids move to the front.
Indices keep_found(Vector<uint32_t>& ids) {
  Vector<uint32_t> rows(ids.size());
  uint32_t* kept_ids = ids.data();
  uint32_t* kept_rows = rows.data();
  size_t count = 0;
  for (uint32_t row = 0, end = ids.size(); row < end; ++row) {
    const uint32_t id = kept_ids[row];
    kept_ids[count] = id;
    kept_rows[count] = row;
    count += id != kNoId ? 1 : 0;
  }
  ids.resize(count);
  rows.resize(count);
  return rows;
}

// Replaces each kNoId with a row that is safe to read, and gives the validity that hides it.
Bitmap hide_missing(Vector<uint32_t>& ids) {
  if (count_missing(ids) == 0) return {};
  Bitmap validity = found_bits(ids);
  for (uint32_t& id : ids) id = id == kNoId ? 0 : id;
  return validity;
}

}  // namespace

Batch JoinLayout::combine(const Batch* probe_rows, const Batch* build_rows) const {
  Batch result{(probe_rows != nullptr ? probe_rows : build_rows)->rows, {}};
  result.columns.resize(output_width());
  for (const auto& [side, rows] : {std::pair(&probe, probe_rows), std::pair(&build, build_rows)}) {
    for (size_t i = 0; i < side->places.size(); ++i) {
      result.columns[side->places[i]] =
          rows != nullptr
              ? rows->columns[i]
              : Column::constant(Column::nulls(side->types[side->passed[i]], 1), result.rows);
    }
  }
  return result;
}

Batch JoinLayout::unpaired_rows(const Side& side, const Batch& rows,
                                const Bitmap& is_matched) const {
  Batch kept = rows;
  if (side.unpaired != Unpaired::Marked) {
    const Indices wanted = Indices::of_set_bits(
        side.unpaired == Unpaired::Matched ? is_matched : invert(is_matched, rows.rows), rows.rows);
    if (wanted.size() < rows.rows) kept = rows.take(wanted);
  }
  Batch result = &side == &probe ? combine(&kept, nullptr) : combine(nullptr, &kept);
  if (mark_place) result.columns[*mark_place] = Column::of_bits(rows.rows, is_matched);
  return result;
}

JoinTable::JoinTable(const JoinLayout& layout, const Batch& rows, size_t expected_probes)
    : layout_(layout),
      passed_(rows.select(layout.build.passed)),
      tested_(rows.select(layout.build.tested)) {
  row_keys_ = number_keys(rows, expected_probes);
  distinct_keys_ = row_table_ ? row_table_->key_count() : key_count_;
  if (!layout.ranges.empty() && size() > distinct_keys_ * kRowsWorthSearching) {
    ranges_.emplace(layout.ranges, rows, row_keys_, key_count_);
  } else if (layout.emits_pairs || layout.tests_pairs()) {
    list_rows_by_key();
  }
  if (layout.build.unpaired == JoinLayout::Unpaired::None) {
    row_keys_ = {};
  } else {
    matched_.resize((layout.tests_pairs() ? size() : key_count_) + 1,
                    0);  // The last stands for kNoId.
  }
}

Vector<uint32_t> JoinTable::number_keys(const Batch& rows, size_t expected_probes) {
  const std::vector<Column> keys = rows.select(layout_.build.keys).columns;
  if (keys.empty() || rows.rows == 0) {
    key_count_ = std::min<size_t>(rows.rows, 1);
    return {rows.rows, 0};
  }
  Vector<uint32_t> ids(rows.rows);
  if (keys.size() == 1 && IntegerSet::supports(keys[0].type()) &&
      (!layout_.nulls_equal || keys[0].null_count() == 0)) {
    key_set_ = std::make_shared<IntegerSet>(keys[0], expected_probes);
  }
  if (key_set_ && key_set_->is_exact()) {
    key_count_ = key_set_->size();
    if (layout_.emits_pairs || layout_.tests_pairs() ||
        layout_.build.unpaired != JoinLayout::Unpaired::None) {
      Ranges(rows.rows).for_each([&](size_t, size_t first, size_t end) {
        Vector<uint64_t> scratch;
        key_set_->rank(keys[0].slice(first, end - first), ids.data() + first, scratch);
      });
    }
    return ids;
  }
  if (is_built_on_all_threads(rows.rows, expected_probes)) {
    row_table_.emplace(keys, rows.rows, ids.data(), /*in_parallel=*/true);
    key_count_ = rows.rows;
    return ids;
  }
  grouper_.emplace(types_of(keys), rows.rows).insert(keys, rows.rows, ids.data());
  key_count_ = grouper_->size();
  return ids;
}

void JoinTable::list_rows_by_key() {
  if (distinct_keys_ + count_missing(row_keys_) < size()) {
    GroupedRows grouped = group_rows_in_parallel(row_keys_, key_count_);
    rows_ = std::move(grouped.rows);
    offsets_ = std::move(grouped.offsets);
  } else if (key_count_ < size() || !std::ranges::is_sorted(row_keys_)) {
    Vector<uint32_t> rows(key_count_);
    Ranges(size()).for_each_row([keys = row_keys_.data(), out = rows.data()](size_t row) {
      if (keys[row] != kNoId) out[keys[row]] = row;
    });
    rows_ = std::move(rows);
  }
}

Vector<uint32_t> JoinTable::find(const Batch& batch, Scratch& scratch) {
  if (key_count_ == 0) return {batch.rows, kNoId};
  Vector<uint32_t> ids(batch.rows);
  if (layout_.probe.keys.empty()) {
    std::ranges::fill(ids, 0);
  } else if (!grouper_ && !row_table_) {
    key_set_->rank(batch.columns[layout_.probe.keys[0]], ids.data(), scratch.words);
  } else {
    const std::vector<Column> keys = batch.select(layout_.probe.keys).columns;
    grouper_ ? grouper_->find(keys, batch.rows, ids.data(), scratch.lookup)
             : row_table_->find(keys, batch.rows, ids.data());
    for (const Column& key : keys) {
      const Bitmap validity = layout_.nulls_equal ? Bitmap() : key.row_validity();
      for (size_t row = 0; validity && row < batch.rows; ++row) {
        ids[row] = validity[row] ? ids[row] : kNoId;
      }
    }
  }
  if (!matched_.empty() && !layout_.tests_pairs()) note_matches(ids);
  return ids;
}

void JoinTable::note_matches(const Vector<uint32_t>& ids) {
  uint8_t* matched = matched_.data();
  const auto beyond = static_cast<uint32_t>(matched_.size() - 1);
  for (const uint32_t id : ids) {
    // Reading first keeps workers from fighting over a line that is marked already.
    const std::atomic_ref flag(matched[std::min(id, beyond)]);
    if (flag.load(std::memory_order_relaxed) == 0) flag.store(1, std::memory_order_relaxed);
  }
}

Batch JoinTable::pair_up(const Batch& probe_rows, Vector<uint32_t> probes, Vector<uint32_t> builds,
                         bool has_unmatched) const {
  const Bitmap validity = has_unmatched ? hide_missing(builds) : Bitmap();
  const Batch kept = probe_rows.take(std::move(probes));
  const Batch partners = passed_.take(std::move(builds), validity);
  return layout_.combine(&kept, &partners);
}

void JoinTable::probe(const Batch& batch, Vector<uint32_t> ids, JoinLayout::Unpaired unpaired,
                      const std::function<bool(Batch)>& emit) const {
  if (ranges_) return pair_in_ranges(batch, ids, emit);
  const Batch probe_rows = batch.select(layout_.probe.passed);
  const bool keeps_unmatched = unpaired == JoinLayout::Unpaired::Unmatched;
  if (layout_.emits_pairs && !offsets_.empty()) {
    pair_repeated(probe_rows, ids, keeps_unmatched, emit);
  } else if (layout_.emits_pairs) {
    emit(pair_unique(probe_rows, std::move(ids), keeps_unmatched));
  } else if (unpaired != JoinLayout::Unpaired::None) {
    emit(layout_.unpaired_rows(layout_.probe, probe_rows, found_bits(ids)));
  }
}

Batch JoinTable::pair_unique(const Batch& probe_rows, Vector<uint32_t> ids,
                             bool keeps_unmatched) const {
  const size_t missing = count_missing(ids);
  if (missing == ids.size())
    return keeps_unmatched ? layout_.combine(&probe_rows, nullptr) : Batch();
  const Batch kept =
      missing == 0 || keeps_unmatched ? probe_rows : probe_rows.take(keep_found(ids));
  const Bitmap validity = missing > 0 && keeps_unmatched ? hide_missing(ids) : Bitmap();
  Batch partners{kept.rows, {}};
  if (size() == 1 && !validity) {
    for (const Column& column : passed_.columns) {
      partners.columns.push_back(Column::constant(column, kept.rows));
    }
  } else if (!passed_.columns.empty()) {
    const Indices keys = std::move(ids);
    partners = passed_.take(rows_.empty() ? keys : rows_.take(keys), validity);
  }
  return layout_.combine(&kept, &partners);
}

void JoinTable::pair_repeated(const Batch& probe_rows, const Vector<uint32_t>& ids,
                              bool keeps_unmatched, const std::function<bool(Batch)>& emit) const {
  const size_t capacity = settings().batch_rows;
  const uint32_t* offsets = offsets_.data();
  const uint32_t* rows = rows_.data();
  uint32_t done = 0;  // Of the current row's partners.
  for (uint32_t row = 0; row < ids.size();) {
    Vector<uint32_t> probes(capacity);
    Vector<uint32_t> builds(capacity);
    uint32_t* probe_out = probes.data();
    uint32_t* build_out = builds.data();
    size_t count = 0;
    while (row < ids.size() && count < capacity) {
      const uint32_t id = ids[row];
      if (id == kNoId) {
        probe_out[count] = row++;
        build_out[count] = kNoId;
        count += keeps_unmatched ? 1 : 0;
        continue;
      }
      const uint32_t first = offsets[id] + done;
      const auto taken =
          static_cast<uint32_t>(std::min<size_t>(offsets[id + 1] - first, capacity - count));
      for (uint32_t i = 0; i < taken; ++i, ++count) {
        probe_out[count] = row;
        build_out[count] = rows[first + i];
      }
      done = first + taken == offsets[id + 1] ? 0 : done + taken;
      row += done == 0 ? 1 : 0;
    }
    probes.resize(count);
    builds.resize(count);
    if (!emit(pair_up(probe_rows, std::move(probes), std::move(builds), keeps_unmatched))) return;
  }
}

void JoinTable::pair_in_ranges(const Batch& batch, const Vector<uint32_t>& ids,
                               const std::function<bool(Batch)>& emit) const {
  const Batch probe_rows = batch.select(layout_.probe.passed);
  Vector<uint32_t> probes;
  Vector<uint32_t> builds;
  const auto flush = [&] {
    return emit(pair_up(probe_rows, std::move(probes), std::move(builds), /*has_unmatched=*/false));
  };
  ranges_->search(
      batch, ids,
      [&, capacity = settings().batch_rows](uint32_t row, std::span<uint32_t> partners) {
        if (layout_.keeps_order) std::ranges::sort(partners);
        probes.resize(probes.size() + partners.size(), row);
        builds.append(partners);
        return probes.size() < capacity || flush();
      });
  if (!probes.empty()) flush();
}

Batch JoinTable::unpaired_rows(size_t first, size_t count) const {
  const Bitmap is_matched = Bitmap::from_test(count, [&, by_row = layout_.tests_pairs()](size_t i) {
    const size_t id = by_row ? first + i : row_keys_[first + i];
    return id != kNoId && matched_[id] != 0;
  });
  return layout_.unpaired_rows(layout_.build, passed_.slice(first, count), is_matched);
}

}  // namespace frazil
