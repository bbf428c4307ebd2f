#include "frazil/store/batch_store.h"

#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"

namespace frazil {
namespace {

// A batch this long is worth storing as it is, which for a flat one costs no copy.
constexpr size_t kFullBatchRows = 2048;
// A short batch may hold on to the long one that it was filtered from.
constexpr size_t kMaxPendingBatches = 16;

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
  QueryContext* context = QueryContext::current();
  const bool spills = spilling_ == Spilling::Allowed && context != nullptr && should_spill();
  // Spilling writes only the strings in use, so it needs no compaction first.
  for (Column& column : batch.columns) column = spills ? flatten(column) : compact(column);
  Entry entry{morsel, batch.rows, batch.value_bytes()};
  if (spills) {
    entry.columns.emplace<SpilledBatch>(batch, context->spill_file());
  } else {
    entry.columns = std::move(batch.columns);
  }
  const std::scoped_lock lock(mutex_);
  rows_ += entry.rows;
  bytes_ += entry.bytes;
  entries_.push_back(std::move(entry));
}

void BatchStore::append_in_batches(const Batch& batch, size_t morsel) {
  const size_t step = settings().batch_rows;
  for (size_t row = 0; row < batch.rows; row += step)
    append(batch.slice(row, std::min(step, batch.rows - row)), morsel);
}

void BatchStore::seal() {
  if (!std::ranges::is_sorted(entries_, {}, &Entry::morsel)) {
    std::vector<Entry*> order;
    for (Entry& entry : entries_) order.push_back(&entry);
    std::ranges::stable_sort(order, {}, &Entry::morsel);
    decltype(entries_) sorted;
    for (Entry* entry : order) sorted.push_back(std::move(*entry));
    entries_ = std::move(sorted);
  }
  size_t rows = 0;
  for (Entry& entry : entries_) entry.first_row = std::exchange(rows, rows + entry.rows);
}

size_t BatchStore::index_of_row(size_t row) const {
  return std::ranges::upper_bound(entries_, row, {}, &Entry::first_row) - entries_.begin() - 1;
}

void BatchStore::read_rows(size_t first, size_t count,
                           const std::function<void(Batch)>& visit) const {
  if (first >= rows_) return;
  const size_t end = first + std::min(count, rows_ - first);
  for (size_t index = index_of_row(first); first < end; ++index) {
    const size_t skipped = first - first_row_of(index);
    const size_t taken = std::min(rows_of(index) - skipped, end - first);
    visit(read(index).slice(skipped, taken));
    first += taken;
  }
}

std::vector<size_t> BatchStore::cut_into_runs(size_t max_rows, size_t max_bytes) const {
  std::vector<size_t> starts{0};
  size_t rows = 0;
  size_t bytes = 0;
  for (size_t index = 0; index < size(); ++index) {
    rows += rows_of(index);
    bytes += bytes_of(index);
    if (rows < max_rows && bytes < max_bytes && index + 1 < size()) continue;
    starts.push_back(index + 1);
    rows = bytes = 0;
  }
  return starts;
}

Batch BatchStore::read(size_t index) const {
  const Entry& entry = entries_[index];
  const auto* spilled = std::get_if<SpilledBatch>(&entry.columns);
  return spilled != nullptr ? spilled->load(types_, entry.rows)
                            : Batch{entry.rows, std::get<0>(entry.columns)};
}

Batch BatchStore::read(size_t index, std::span<const size_t> columns) const {
  const Entry& entry = entries_[index];
  if (const auto* spilled = std::get_if<SpilledBatch>(&entry.columns))
    return spilled->load(types_, entry.rows, columns);
  Batch batch{entry.rows, {}};
  for (const size_t column : columns) batch.columns.push_back(std::get<0>(entry.columns)[column]);
  return batch;
}

Batch BatchStore::take(size_t index) {
  Batch batch = read(index);
  drop(index);
  return batch;
}

void BatchStore::drop(size_t index) { entries_[index].columns.emplace<0>(); }

std::vector<Batch> BatchStore::take_all() {
  std::vector<Batch> batches;
  batches.reserve(size());
  for (size_t i = 0; i < size(); ++i) batches.push_back(take(i));
  return batches;
}

}  // namespace frazil
