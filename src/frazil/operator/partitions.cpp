#include "frazil/operator/partitions.h"

#include "frazil/algorithm/partition.h"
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

}  // namespace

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

Partitions::Partitions(std::vector<DataType> types, std::vector<size_t> keys, size_t level)
    : keys_(std::move(keys)), level_(level), loose_(std::move(types)) {}

void Partitions::spread(const Batch& batch, size_t morsel) {
  std::call_once(stores_made_, [&] {
    for (size_t i = 0; i < kCount; ++i) stores_.emplace_back(loose_.types());
    is_spread_ = true;
  });
  if (batch.rows == 0) return;
  const Vector<uint64_t> hashes = hash_rows(batch.select(keys_).columns, batch.rows, level_ + 1);
  Vector<uint32_t> targets(batch.rows);
  std::ranges::transform(hashes, targets.begin(),
                         [](uint64_t hash) { return (hash >> 40) % kCount; });
  const GroupedRows grouped = group_rows(targets, kCount);
  for (size_t i = 0; i < kCount; ++i) {
    const size_t count = grouped.offsets[i + 1] - grouped.offsets[i];
    if (count == 0) continue;
    stores_[i].append(batch.take(grouped.rows.slice(grouped.offsets[i], count)), morsel);
  }
}

void Partitions::seal(bool always_spread) {
  loose_.seal();
  const bool is_large = loose_.rows() > settings().batch_rows * kLooseBatches * 2;
  if (!always_spread && !is_spread_ && (!is_large || keys_.empty())) return;
  spread({}, 0);
  // A loose batch is the last of its morsel, so appending it now keeps the order.
  parallel_for(loose_.size(), [&](size_t i) { spread(loose_.take(i), loose_.morsel_of(i)); });
  for (BatchStore& store : stores_) store.seal();
}

void Partitions::add_all(BatchStore& store, bool in_parallel,
                         const std::function<Batch(Batch, size_t)>& adapt) {
  const std::vector<size_t> starts =
      store.cut_into_runs(settings().batch_rows * kBufferedBatches, buffer_share());
  const auto add_run = [&](size_t run) {
    check_stop();
    std::vector<Batch> batches;
    for (size_t i = starts[run]; i < starts[run + 1]; ++i) {
      batches.push_back(adapt ? adapt(store.take(i), store.first_row_of(i)) : store.take(i));
    }
    const Batch joined = concat_batches(loose_.types(), std::exchange(batches, {}));
    keys_.empty() ? loose_.append_in_batches(joined, run) : spread(joined, run);
  };
  if (in_parallel) return parallel_for(starts.size() - 1, add_run);
  for (size_t run = 0; run + 1 < starts.size(); ++run) add_run(run);
}

void Partitions::for_each_part(size_t index, const std::function<void(BatchStore&)>& visit) {
  BatchStore& store = (*this)[index];
  if (store.byte_size() <= worker_share() || level_ == kMaxLevel || has_one_key(store, keys_)) {
    return visit(store);
  }
  Partitions finer(store.types(), keys_, level_ + 1);
  finer.add_all(store, /*in_parallel=*/false);
  finer.seal(/*always_spread=*/true);
  for (size_t i = 0; i < kCount; ++i) {
    if (finer[i].rows() > 0) finer.for_each_part(i, visit);
  }
}

}  // namespace frazil
