#include "frazil/operator/join/tested_probe.h"

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"

namespace frazil {
namespace {

std::vector<ColumnId> tested_ids(const JoinLayout& layout) {
  std::vector<ColumnId> ids = layout.probe.tested_ids;
  ids.insert(ids.end(), layout.build.tested_ids.begin(), layout.build.tested_ids.end());
  std::ranges::sort(ids);
  for (int extra = 0; extra < 2; ++extra) ids.push_back(ids.empty() ? 0 : ids.back() + 1);
  return ids;
}

}  // namespace

void fail_second_match() {
  fail<ComputeError>("a subquery that is used as a value returned more than one row");
}

TestedProbe::TestedProbe(JoinTable& table)
    : table_(table),
      layout_(table.layout_),
      ids_(tested_ids(layout_)),
      condition_(ids_, std::span(ids_).last(2), layout_.condition, {}) {}

Bitmap TestedProbe::probe(const Batch& batch, const Vector<uint32_t>& ids,
                          JoinLayout::Unpaired unpaired, const std::function<bool(Batch)>& emit) {
  batch_ = &batch;
  emit_ = &emit;
  keeps_unmatched_ = unpaired == JoinLayout::Unpaired::Unmatched;
  found_ = Vector<uint8_t>(batch.rows, 0);
  emitted_rows_ = 0;
  const auto rows = static_cast<uint32_t>(batch.rows);
  bool is_wanted = true;
  if (table_.ranges_) {
    table_.ranges_->search(batch, ids, [&](uint32_t row, std::span<uint32_t> candidates) {
      if (layout_.keeps_order) std::ranges::sort(candidates);
      return is_wanted = offer(row, candidates);
    });
  } else if (!layout_.emits_pairs && layout_.build.unpaired == JoinLayout::Unpaired::None) {
    find_any_partners(ids);
  } else {
    for (uint32_t row = 0; row < rows && is_wanted; ++row)
      is_wanted = offer(row, table_.rows_of_key(ids[row]));
  }
  if (is_wanted) flush(rows);
  Bitmap found = Bitmap::from_test(rows, [&](size_t row) { return found_[row] != 0; });
  if (!layout_.emits_pairs && unpaired != JoinLayout::Unpaired::None)
    emit(layout_.unpaired_rows(layout_.probe, batch.select(layout_.probe.passed), found));
  return found;
}

// One partner is enough here, so each row tries 1, then 2, 4 and more candidates until it has one.
void TestedProbe::find_any_partners(const Vector<uint32_t>& ids) {
  Vector<uint32_t> searching;
  for (uint32_t row = 0; row < ids.size(); ++row) {
    if (ids[row] != kNoId) searching.push_back(row);
  }
  for (size_t tried = 0; !searching.empty(); tried = 2 * tried + 1) {
    size_t kept = 0;
    for (const uint32_t row : searching) {
      const std::span<const uint32_t> candidates = table_.rows_of_key(ids[row]);
      if (found_[row] != 0 || candidates.size() <= tried) continue;
      offer(row, candidates.subspan(tried, std::min(tried + 1, candidates.size() - tried)));
      searching[kept++] = row;
    }
    searching.resize(kept);
    flush(0);
  }
}

// Both of these return false once no more rows are wanted.
bool TestedProbe::offer(uint32_t row, std::span<const uint32_t> candidates) {
  const bool only_marks_build = !layout_.emits_pairs && !table_.matched_.empty();
  const size_t capacity = settings().batch_rows;
  for (const uint32_t candidate : candidates) {
    if (only_marks_build && table_.is_matched(candidate)) continue;
    probes_.push_back(row);
    builds_.push_back(candidate);
    if (probes_.size() >= capacity && !flush(row)) return false;
  }
  return true;
}

// All candidates of the probing rows before `complete_rows` have been offered.
bool TestedProbe::flush(uint32_t complete_rows) {
  check_stop();
  if (!layout_.condition.empty() && !probes_.empty()) test_candidates();
  for (const uint32_t row : probes_) {
    if (layout_.is_single && found_[row] != 0) fail_second_match();
    found_[row] = 1;
  }
  if (!table_.matched_.empty()) table_.note_matches(builds_);
  if (layout_.emits_pairs && keeps_unmatched_) insert_unmatched(complete_rows);
  Vector<uint32_t> probes = std::exchange(probes_, {});
  Vector<uint32_t> builds = std::exchange(builds_, {});
  if (!layout_.emits_pairs || probes.empty()) return true;
  return (*emit_)(table_.pair_up(batch_->select(layout_.probe.passed), std::move(probes),
                                 std::move(builds), keeps_unmatched_));
}

void TestedProbe::test_candidates() {
  const std::array<Indices, 2> pairs{std::exchange(probes_, {}), std::exchange(builds_, {})};
  const Batch passed = condition_.apply(pairs[0].size(), [&](size_t column, const Indices* rows) {
    const auto picked = [&](size_t side) { return rows ? pairs[side].take(*rows) : pairs[side]; };
    if (column + 2 >= ids_.size())
      return Column::of_values(UInt32, picked(column + 2 - ids_.size()).buffer());
    const auto place_in = [&](const JoinLayout::Side& side) -> size_t {
      return std::ranges::find(side.tested_ids, ids_[column]) - side.tested_ids.begin();
    };
    if (const size_t place = place_in(layout_.probe); place < layout_.probe.tested.size())
      return take(batch_->columns[layout_.probe.tested[place]], picked(0));
    return take(table_.tested_.columns[place_in(layout_.build)], picked(1));
  });
  if (passed.rows == 0) return;
  probes_.append({flatten(passed.columns[0]).values<uint32_t>(), passed.rows});
  builds_.append({flatten(passed.columns[1]).values<uint32_t>(), passed.rows});
}

// Each goes where its pairs would have been, so that the probing rows keep their order.
void TestedProbe::insert_unmatched(uint32_t complete_rows) {
  const Vector<uint32_t> probes = std::exchange(probes_, {});
  const Vector<uint32_t> builds = std::exchange(builds_, {});
  const auto add_unmatched_before = [&](uint32_t end) {
    for (; emitted_rows_ < end; ++emitted_rows_) {
      if (found_[emitted_rows_] != 0) continue;
      probes_.push_back(emitted_rows_);
      builds_.push_back(kNoId);
    }
  };
  for (size_t i = 0; i < probes.size(); ++i) {
    add_unmatched_before(probes[i]);
    probes_.push_back(probes[i]);
    builds_.push_back(builds[i]);
  }
  add_unmatched_before(complete_rows);
}

}  // namespace frazil
