#include "frazil/column/batch_store.h"

#include "frazil/base/config.h"
#include "frazil/memory/allocator.h"
#include "frazil/memory/query_context.h"

namespace frazil {
namespace {

// A batch this long is worth storing as it is, which for a flat one costs no copy.
constexpr size_t kFullBatchRows = 2048;
// A short batch may hold on to the long one that it was filtered from.
constexpr size_t kMaxPendingBatches = 16;

bool should_spill() {
  return Config::force_spill() || allocated_bytes() > Config::memory_limit() / 2;
}

}  // namespace

void BatchStore::Writer::add(Batch batch, size_t morsel) {
  morsel_ = morsel;
  rows_ += batch.rows;
  pending_.push_back(std::move(batch));
  if (rows_ >= kFullBatchRows || pending_.size() >= kMaxPendingBatches) flush();
}

void BatchStore::Writer::flush() {
  if (pending_.empty()) return;
  Batch joined = concat_batches(store_.types(), pending_);
  pending_.clear();
  rows_ = 0;
  store_.append(std::move(joined), morsel_);
}

void BatchStore::append(Batch batch, size_t morsel) {
  if (batch.rows == 0) return;
  Entry entry{morsel, std::move(batch), std::nullopt};
  QueryContext* context = QueryContext::current();
  if (spilling_ == Spilling::Allowed && context != nullptr && should_spill()) {
    entry.spilled.emplace(entry.batch, context->spill_file());
    entry.batch.columns = {};
  }
  const std::scoped_lock lock(mutex_);
  rows_ += entry.batch.rows;
  entries_.push_back(std::move(entry));
}

void BatchStore::seal() { std::ranges::stable_sort(entries_, {}, &Entry::morsel); }

Batch BatchStore::read(size_t index) const {
  const Entry& entry = entries_[index];
  return entry.spilled ? entry.spilled->load(types_) : entry.batch;
}

Batch BatchStore::take(size_t index) {
  Batch batch = read(index);
  entries_[index].batch.columns = {};
  entries_[index].spilled.reset();
  return batch;
}

std::vector<Batch> BatchStore::take_all() {
  std::vector<Batch> batches;
  batches.reserve(size());
  for (size_t i = 0; i < size(); ++i) batches.push_back(take(i));
  return batches;
}

}  // namespace frazil
