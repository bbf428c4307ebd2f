#include "frazil/operator/partitions.h"

#include <bit>

#include "frazil/algorithm/partition.h"
#include "frazil/column/categories.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/operator/stored_rows.h"
#include "frazil/parallel/thread_pool.h"

namespace frazil {
namespace {

// In batches: what a writer collects, and the most that is not worth spreading.
constexpr size_t kBufferedBatches = 8;
constexpr size_t kLooseBatches = 1;
// While pieces need not be long enough for the disk, a writer collects only what stays in cache.
constexpr size_t kCachedBatches = 2;
constexpr size_t kFewest = 4;
// Packing and unpacking this many values costs about as much as one more piece of a column.
constexpr size_t kShortPieceRows = 32;
constexpr size_t kFewestPackedColumns = 16;

GroupedRows by_partition(const Batch& keys, size_t level, size_t count) {
  Vector<uint32_t> targets(keys.rows);
  number_partitions(keys, level, count, targets.data());
  return group_rows(targets, count);
}

}  // namespace

void number_partitions(Batch keys, size_t level, size_t count, uint32_t* numbers) {
  // A Categorical's codes depend on which thread met a label first.
  for (Column& key : keys.columns) {
    if (key.type().id() == TypeId::Categorical) key = decode_categories(key);
  }
  std::ranges::transform(hash_rows(keys.columns, keys.rows, level + 1), numbers,
                         [mask = count - 1](uint64_t hash) { return (hash >> 40) & mask; });
}

void Partitions::Writer::add(Batch batch, size_t morsel) {
  batch = compacted(std::move(batch));
  if (partitions_.keys_.empty() && pending_.empty() && batch.rows * 2 >= settings().batch_rows) {
    return partitions_.loose_.append(std::move(batch), morsel);
  }
  morsel_ = morsel;
  rows_ += batch.rows;
  bytes_ += batch.value_bytes();
  pending_.push_back(std::move(batch));
  const size_t batches = should_spill() ? kBufferedBatches : kCachedBatches;
  // More of this morsel may follow, so these rows must not stay loose; see seal().
  if (rows_ >= settings().batch_rows * batches || bytes_ >= buffer_share()) write(/*spreads=*/true);
}

void Partitions::Writer::add(const Batch& batch, std::span<const Cut> cuts) {
  if (batch.rows >= settings().batch_rows * kLooseBatches && !partitions_.keys_.empty())
    return partitions_.add(batch, cuts);
  append_cuts(partitions_.loose_, batch, cuts);
}

void Partitions::Writer::flush() {
  if (!pending_.empty()) write(/*spreads=*/rows_ >= settings().batch_rows * kLooseBatches);
}

void Partitions::Writer::write(bool spreads) {
  const Batch joined = concat_batches(partitions_.loose_.types(), std::exchange(pending_, {}));
  rows_ = bytes_ = 0;
  if (spreads && !partitions_.keys_.empty()) {
    partitions_.spread(joined, morsel_);
  } else {
    partitions_.loose_.append(joined, morsel_);
  }
}

Partitions::Partitions(std::vector<DataType> types, std::vector<size_t> keys, size_t level,
                       size_t count)
    : keys_(std::move(keys)), level_(level), count_(count), loose_(std::move(types)) {}

size_t Partitions::finer_count(size_t level, size_t excess) {
  // What is still too large after two rounds is a few heavy keys, which a wide split parts soonest.
  return level >= 2 ? kCount : std::clamp(std::bit_ceil(excess + excess / 2 + 1), kFewest, kCount);
}

void Partitions::spread(const Batch& batch, size_t morsel) { add(batch, {{Cut{0, morsel}}}); }

void Partitions::make_stores() {
  RowPacker packer(loose_.types());
  if (packer.packed_count() >= kFewestPackedColumns &&
      buffer_share() / packer.least_row_bytes() / count_ < kShortPieceRows) {
    packer_ = std::move(packer);
  }
  for (size_t i = 0; i < count_; ++i) {
    stores_.emplace_back(loose_.types());
    if (packer_) packed_.emplace_back(packer_->packed_types());
  }
  is_spread_ = true;
}

void Partitions::unpack(size_t index) {
  BatchStore& packed = packed_[index];
  packed.seal();
  const std::vector<size_t> starts = packed.cut_into_runs(settings().batch_rows, buffer_share());
  for (size_t run = 0; run + 1 < starts.size(); ++run) {
    check_stop();
    stores_[index].append(packer_->unpack(take_run(packed, starts[run], starts[run + 1])), 0);
  }
  packed.clear();
}

void Partitions::add(const Batch& given, std::span<const Cut> cuts) {
  std::call_once(stores_made_, [&] { make_stores(); });
  if (given.rows == 0) return;
  const GroupedRows grouped = by_partition(given.select(keys_), level_, count_);
  if (level_ == 0 && grouped.offsets[1] > 0) {
    const Batch keys = given.select(keys_).take(grouped.rows.slice(0, grouped.offsets[1]));
    const auto hashes = hash_rows(keys.columns, keys.rows, 0);
    const std::scoped_lock lock(sketch_mutex_);
    first_keys_.add(hashes);
  }
  const Batch batch = packer_ ? packer_->pack(given) : given;
  std::deque<BatchStore>& stores = packer_ ? packed_ : stores_;
  for (size_t i = 0; i < count_; ++i) {
    const Indices rows =
        grouped.rows.slice(grouped.offsets[i], grouped.offsets[i + 1] - grouped.offsets[i]);
    if (rows.empty()) continue;
    if (cuts.size() == 1) {
      stores[i].append(batch.take(rows), cuts[0].place);
      continue;
    }
    const Batch piece = compacted(batch.take(rows));
    for (size_t first = 0; first < rows.size();) {
      const auto next = std::ranges::upper_bound(cuts, rows[first], {}, &Cut::first_row);
      const size_t bound = next != cuts.end() ? next->first_row : batch.rows;
      const size_t end =
          std::lower_bound(rows.data(), rows.data() + rows.size(), bound) - rows.data();
      stores[i].append(piece.slice(first, end - first), std::prev(next)->place);
      first = end;
    }
  }
}

size_t Partitions::estimated_keys() const {
  const std::scoped_lock lock(sketch_mutex_);
  return first_keys_.estimate() * count_;
}

void Partitions::seal(bool always_spread) {
  loose_.seal();
  const bool is_large = loose_.rows() > settings().batch_rows * kLooseBatches * 2 ||
                        (loose_.rows() > 1 && loose_.byte_size() >= buffer_share());
  if (!always_spread && !is_spread_ && (!is_large || keys_.empty())) return;
  const bool is_all_loose = !is_spread_;
  spread({}, 0);
  if (is_all_loose && !keys_.empty()) {
    add_all(loose_, /*in_parallel=*/true);
  } else {
    // A loose batch is the last of its morsel, so appending it now keeps the order.
    parallel_for(loose_.size(), [&](size_t i) { spread(loose_.take(i), loose_.morsel_of(i)); });
  }
  parallel_for(packed_.size(), [&](size_t i) { unpack(i); });
  for (BatchStore& store : stores_) store.seal();
}

void Partitions::add_all(BatchStore& store, bool in_parallel,
                         const std::function<Batch(Batch, size_t)>& adapt) {
  const std::vector<size_t> starts =
      store.cut_into_runs(settings().batch_rows * kBufferedBatches, buffer_share());
  const auto add_run = [&](size_t run) {
    check_stop();
    Batch joined = take_run(store, starts[run], starts[run + 1]);
    if (adapt) joined = adapt(std::move(joined), store.first_row_of(starts[run]));
    keys_.empty() ? loose_.append_in_batches(joined, run) : spread(joined, run);
  };
  if (in_parallel) parallel_for(starts.size() - 1, add_run);
  for (size_t run = 0; !in_parallel && run + 1 < starts.size(); ++run) add_run(run);
  store.clear();
}

void Partitions::for_each_part(size_t index, const std::function<void(BatchStore&)>& visit) {
  BatchStore& store = (*this)[index];
  if (store.byte_size() <= worker_share() || level_ == kMaxLevel || has_one_key(store, keys_)) {
    visit(store);
    return store.clear();
  }
  Partitions finer(store.types(), keys_, level_ + 1,
                   finer_count(level_, store.byte_size() / worker_share()));
  finer.add_all(store, /*in_parallel=*/false);
  finer.seal(/*always_spread=*/true);
  for (size_t i = 0; i < finer.size(); ++i) {
    if (finer[i].rows() > 0) finer.for_each_part(i, visit);
  }
}

void append_cuts(BatchStore& store, const Batch& batch, std::span<const Cut> cuts) {
  const Batch whole = compacted(batch);
  for (size_t i = 0; i < cuts.size(); ++i) {
    const size_t end = i + 1 < cuts.size() ? cuts[i + 1].first_row : whole.rows;
    store.append(whole.slice(cuts[i].first_row, end - cuts[i].first_row), cuts[i].place);
  }
}

Batch in_partition_order(const Batch& batch, size_t keys) {
  const auto columns = std::span(batch.columns).first(keys);
  return batch.take(
      by_partition({batch.rows, {columns.begin(), columns.end()}}, 0, Partitions::kCount).rows);
}

}  // namespace frazil
