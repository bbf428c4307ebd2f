#include "frazil/operator/arranged_rows.h"

#include <atomic>
#include <bit>
#include <numeric>

#include "frazil/algorithm/grouper.h"
#include "frazil/column/parallel_copy.h"
#include "frazil/context/budget.h"
#include "frazil/context/long_loop.h"
#include "frazil/function/segments.h"
#include "frazil/operator/partitions.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/parallel/ranges.h"

namespace frazil {
namespace {

// A row's place, and its share of the offsets and the results.
constexpr size_t kArrangedRowBytes = 32;
// Rows are written to all hashes at once, and more would not stay in cache.
constexpr size_t kMostHashes = 1024;

// Neighbouring batches, whose rows one thread sorts into slots of its own.
struct BatchSeries {
  size_t first;
  size_t end;
  Vector<uint32_t> counts = {};
  Vector<uint32_t> shared_slots = {};  // Which of all the slots each of its own is.
  Batch keys = {};

  void count(std::span<const uint32_t> slots, size_t slot_count) {
    counts.resize(slot_count, 0);
    for (uint32_t* all = counts.data(); const uint32_t slot : slots) ++all[slot];
  }
};

std::vector<BatchSeries> cut_into_series(const BatchStore& store) {
  const size_t count = std::min(store.size(), 2 * settings().threads);
  std::vector<BatchSeries> series;
  for (size_t i = 0; i < count; ++i)
    series.push_back({i * store.size() / count, (i + 1) * store.size() / count});
  return series;
}

// Turns each row's slot into its place, and returns where the slots start.
Indices place_in_slots(const BatchStore& store, std::span<BatchSeries> all, size_t slots,
                       uint32_t* rows) {
  // Shifted by two, so that handing out the places leaves the offsets behind.
  Vector<uint32_t> next(slots + 2, 0);
  for (const BatchSeries& series : all) {
    for (size_t i = 0; i < series.counts.size(); ++i)
      next[series.shared_slots[i] + 2] += series.counts[i];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (BatchSeries& series : all) {
    for (size_t i = 0; i < series.counts.size(); ++i) {
      uint32_t& place = next[series.shared_slots[i] + 1];
      series.counts[i] = std::exchange(place, place + series.counts[i]);
    }
  }
  parallel_for(all.size(), [&](size_t number) {
    BatchSeries& series = all[number];
    const size_t first = store.first_row_of(series.first);
    const size_t end = series.end < store.size() ? store.first_row_of(series.end) : store.rows();
    long_loop(end - first, [own = rows + first, places = series.counts.data()](size_t i) {
      own[i] = places[own[i]]++;
    });
  });
  next.resize(slots + 1);
  return next;
}

// Equal floats and nested values may differ, and only a Grouper picks the same of them every time.
bool can_find_runs(const DataType& type) { return !type.is_float() && !type.is_nested(); }

}  // namespace

std::optional<ArrangedRows> ArrangedRows::of(const BatchStore& store,
                                             std::span<const size_t> keys) {
  if (store.rows() == 0 || store.rows() >= kMaxColumnRows || should_spill() ||
      !fits_in_memory(2 * store.byte_size() + store.rows() * kArrangedRowBytes)) {
    return std::nullopt;
  }
  ArrangedRows rows;
  if (std::ranges::all_of(types_at(store, keys), can_find_runs) &&
      is_in_order(store, keys, std::vector<SortOrder>(keys.size()))) {
    rows.find_runs(store, keys);
  } else if (!rows.place_by_group(store, keys)) {
    rows.place_by_hash(store, keys);
  }
  if (rows.cut_into_parts() * divide_up(store.byte_size(), store.rows()) > worker_share())
    return std::nullopt;
  return rows;
}

void ArrangedRows::find_runs(const BatchStore& store, std::span<const size_t> keys) {
  std::vector<Column> starts(store.size());
  std::vector<Batch> firsts(store.size());
  parallel_for(store.size(), [&](size_t i) {
    const Batch own = store.read(i, keys);
    Bitmap continues;
    for (const Column& key : own.columns)
      continues = intersect(continues, invert(run_starts(as_one_segment(key)), own.rows), own.rows);
    Indices rows = Indices::of_set_bits(invert(continues, own.rows), own.rows);
    const Batch before = i > 0 ? store.read(i - 1, keys) : Batch();
    bool goes_on = i > 0;
    for (size_t key = 0; key < keys.size() && goes_on; ++key) {
      const std::array edge{before.columns[key].slice(before.rows - 1, 1),
                            own.columns[key].slice(0, 1)};
      goes_on = !run_starts(as_one_segment(concat_columns(edge[0].type(), edge)))[1];
    }
    if (goes_on) rows = rows.slice(1, rows.size() - 1);
    firsts[i] = compacted(own.take(rows));
    Vector<uint32_t> numbers(rows.size());
    std::ranges::transform(rows, numbers.begin(),
                           [first = store.first_row_of(i)](uint32_t row) { return first + row; });
    starts[i] = Column::of_values(UInt32, numbers.release());
  });
  starts.push_back(Column::of_values(UInt32, Indices::range(store.rows(), 1).buffer()));
  offsets_ = Indices(concat_in_parallel(UInt32, starts).buffer());
  keys_.rows = offsets_.size() - 1;
  for (const DataType& type : types_at(store, keys))
    keys_.columns.push_back(concat_in_parallel(type, take_pieces(firsts, keys_.columns.size())));
}

bool ArrangedRows::place_by_group(const BatchStore& store, std::span<const size_t> keys) {
  const size_t most_groups = settings().batch_rows;
  const std::vector<DataType> types = types_at(store, keys);
  std::vector<BatchSeries> all = cut_into_series(store);
  Vector<uint32_t> places(store.rows());
  std::atomic<bool> are_few{true};
  parallel_for(all.size(), [&](size_t number) {
    BatchSeries& series = all[number];
    Grouper grouper(types);
    for (size_t i = series.first; i < series.end && are_few; ++i) {
      check_stop();
      const std::span slots(&places[store.first_row_of(i)], store.rows_of(i));
      grouper.insert(store.read(i, keys).columns, slots.size(), slots.data());
      if (grouper.size() > most_groups) are_few = false;
      series.count(slots, grouper.size());
    }
    if (are_few) series.keys = {grouper.size(), grouper.finish()};
  });
  if (!are_few) return false;
  Grouper groups(types);
  for (BatchSeries& series : all) {
    series.shared_slots.resize(series.keys.rows);
    groups.insert(series.keys.columns, series.keys.rows, series.shared_slots.data());
    if (groups.size() > most_groups) return false;
  }
  offsets_ = place_in_slots(store, all, groups.size(), places.data());
  places_ = std::move(places);
  keys_ = {groups.size(), groups.finish()};
  return true;
}

void ArrangedRows::place_by_hash(const BatchStore& store, std::span<const size_t> keys) {
  const size_t hashes = std::clamp(std::bit_ceil(store.rows() / settings().batch_rows),
                                   Partitions::kCount, kMostHashes);
  std::vector<BatchSeries> all = cut_into_series(store);
  Vector<uint32_t> places(store.rows());
  parallel_for(all.size(), [&](size_t number) {
    BatchSeries& series = all[number];
    series.shared_slots.resize(hashes);
    std::iota(series.shared_slots.begin(), series.shared_slots.end(), 0U);
    for (size_t i = series.first; i < series.end; ++i) {
      check_stop();
      const std::span slots(&places[store.first_row_of(i)], store.rows_of(i));
      number_partitions(store.read(i, keys), 0, hashes, slots.data());
      series.count(slots, hashes);
    }
  });
  offsets_ = place_in_slots(store, all, hashes, places.data());
  places_ = std::move(places);
}

size_t ArrangedRows::cut_into_parts() {
  // Half a batch repays setting a part up.
  const size_t least_rows = divide_up(settings().batch_rows, 2);
  const uint32_t* last = offsets_.end() - 1;
  size_t longest = 0;
  part_starts_ = {0};
  for (const uint32_t* start = offsets_.begin(); *start < *last;) {
    const uint32_t* end = std::lower_bound(start, last, *start + least_rows);
    longest = std::max<size_t>(longest, *end - *start);
    part_starts_.push_back((start = end) - offsets_.begin());
  }
  return longest;
}

void ArrangedRows::load(std::vector<Batch> batches) {
  rows_.rows = offsets_[offsets_.size() - 1];
  for (const DataType& type : types_of(batches[0].columns)) {
    const std::vector<Column> pieces = take_pieces(batches, rows_.columns.size());
    rows_.columns.push_back(places_.empty() ? concat_in_parallel(type, pieces)
                                            : scatter_in_parallel(type, pieces, places_));
  }
}

ArrangedRows::Part ArrangedRows::part(size_t index) const {
  const size_t first = part_starts_[index];
  const size_t count = part_starts_[index + 1] - first;
  const uint32_t first_row = offsets_[first];
  Part part{rows_.slice(first_row, offsets_[first + count] - first_row)};
  if (!is_grouped()) return part;
  Vector<uint32_t> offsets(count + 1);
  for (size_t i = 0; i <= count; ++i) offsets[i] = offsets_[first + i] - first_row;
  part.offsets = std::move(offsets);
  part.keys = keys_.slice(first, count);
  return part;
}

}  // namespace frazil
