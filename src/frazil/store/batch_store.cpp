#include "frazil/store/batch_store.h"

#include "frazil/column/expanded_bytes.h"
#include "frazil/column/gather.h"
#include "frazil/context/budget.h"
#include "frazil/context/query_context.h"
#include "frazil/context/settings.h"
#include "frazil/memory/pressure.h"
#include "frazil/store/eviction.h"

namespace frazil {
namespace {

// A batch this long is worth storing as it is, which for a flat one costs no copy.
constexpr size_t kFullBatchRows = 2048;
// A short batch may hold on to the long one that it was filtered from.
constexpr size_t kMaxPendingBatches = 16;
// A store with less than this is not worth evicting, and a small query then takes no shared lock.
constexpr size_t kEvictableBytes = size_t{64} << 10;
// The error that is allowed in a batch's size, which spares measuring each of its strings.
size_t size_tolerance() { return std::max(size_t{32} << 10, worker_share() / 16); }

void visit_rows(const BatchStore& store, size_t first, size_t count,
                const std::function<Batch(size_t)>& read, const std::function<void(Batch)>& visit) {
  if (first >= store.rows()) return;
  const size_t end = first + std::min(count, store.rows() - first);
  for (size_t index = store.index_of_row(first); first < end; ++index) {
    const size_t skipped = first - store.first_row_of(index);
    const size_t taken = std::min(store.rows_of(index) - skipped, end - first);
    visit(read(index).slice(skipped, taken));
    first += taken;
  }
}

}  // namespace

void BatchStore::Writer::add(Batch batch, size_t morsel) {
  if (batch.rows >= kFullBatchRows) flush();  // Joining it to the short ones would copy it.
  morsel_ = morsel;
  rows_ += batch.rows;
  if (rows_ < kFullBatchRows) bytes_ += expanded_bytes(batch, size_tolerance());
  pending_.push_back(std::move(batch));
  if (rows_ >= kFullBatchRows || pending_.size() >= kMaxPendingBatches || bytes_ >= buffer_share())
    flush();
}

void BatchStore::Writer::flush() {
  if (pending_.empty()) return;
  const bool is_full_result =
      store_.spilling_ == Spilling::Never && pending_[0].rows >= kFullBatchRows;
  Batch joined = is_full_result ? std::move(pending_[0]) : concat_batches(store_.types(), pending_);
  pending_.clear();
  rows_ = bytes_ = 0;
  if (!is_full_result) return store_.append(std::move(joined), morsel_);
  for (size_t i = 0; i < joined.columns.size(); ++i) {
    if (!dictionaries_.keeps(i, joined.columns[i])) joined.columns[i] = compact(joined.columns[i]);
  }
  store_.append_as_it_is(std::move(joined), morsel_, /*spills=*/false);
}

BatchStore::~BatchStore() {
  if (is_offered_) withdraw_from_eviction(*this);
  count_other_bytes(-static_cast<ptrdiff_t>(entries_.capacity() * sizeof(Entry)));
}

void BatchStore::append(Batch batch, size_t morsel) {
  if (batch.rows == 0) return;
  const bool spills =
      spilling_ == Spilling::Allowed && QueryContext::current() != nullptr && should_spill();
  // Spilling writes only the strings in use, so it needs no compaction first.
  for (Column& column : batch.columns) column = spills ? flatten(column) : compact(column);
  append_as_it_is(std::move(batch), morsel, spills);
}

void BatchStore::append_as_it_is(Batch batch, size_t morsel, bool spills) {
  QueryContext* context = QueryContext::current();
  const bool may_spill = spilling_ == Spilling::Allowed && context != nullptr;
  // The size of a result is only for a message.
  const size_t tolerance = spilling_ == Spilling::Never ? SIZE_MAX : size_tolerance();
  SpillNotes::Facts facts{morsel, batch.rows, expanded_bytes(batch, tolerance)};
  std::optional<SpilledBatch> spilled;
  if (spills) spilled.emplace(batch, context->spill_file());
  std::unique_lock lock(mutex_);
  facts.first_row = rows_;
  if (spills) {
    notes_.add(facts, std::move(*spilled));
    has_notes_ = true;
  } else {
    if (entries_.size() == entries_.capacity()) reserve_entries(entries_.size() * 3 / 2 + 2);
    entries_.push_back({facts, std::move(batch.columns)});
    evictable_end_ = entries_.size();
  }
  ++size_;
  rows_ += facts.rows;
  bytes_ += facts.bytes;
  const bool is_evictable = may_spill && !spills && bytes_ >= kEvictableBytes;
  lock.unlock();
  if (is_evictable && !is_offered_.exchange(true)) offer_for_eviction(*this, *context);
}

void BatchStore::reserve_entries(size_t count) const {
  const size_t room = entries_.capacity();
  entries_.reserve(count);
  count_other_bytes(static_cast<ptrdiff_t>((entries_.capacity() - room) * sizeof(Entry)));
}

void BatchStore::append_in_batches(const Batch& batch, size_t morsel) {
  const size_t step = settings().batch_rows;
  for (size_t row = 0; row < batch.rows; row += step) {
    for_each_slice(batch.slice(row, std::min(step, batch.rows - row)), batch_byte_limit(),
                   [&](Batch slice) { append(std::move(slice), morsel); });
  }
}

void BatchStore::seal() {
  const std::scoped_lock lock(mutex_);
  if (!has_notes_) put_in_order();
}

void BatchStore::put_in_order() const {
  const auto place = [](const Entry& each) { return std::pair(each.morsel, each.first_row); };
  if (!std::ranges::is_sorted(entries_, {}, place)) std::ranges::sort(entries_, {}, place);
  evictable_end_ = entries_.size();
  size_t rows = 0;
  for (Entry& each : entries_) each.first_row = std::exchange(rows, rows + each.rows);
}

void BatchStore::load_notes() const {
  const std::scoped_lock loading(loading_);
  if (!has_notes_) return;
  std::unique_lock lock(mutex_);
  reserve_entries(size_);
  lock.unlock();
  notes_.take_all([&](const SpillNotes::Facts& facts, SpilledBatch batch) {
    const std::scoped_lock adding(mutex_);
    entries_.push_back({facts, std::move(batch)});
  });
  lock.lock();
  put_in_order();
  has_notes_ = false;
}

size_t BatchStore::index_of_row(size_t row) const {
  if (has_notes_) load_notes();
  return std::ranges::upper_bound(entries_, row, {}, &Entry::first_row) - entries_.begin() - 1;
}

void BatchStore::read_rows(size_t first, size_t count,
                           const std::function<void(Batch)>& visit) const {
  visit_rows(*this, first, count, [&](size_t index) { return read(index); }, visit);
}

void BatchStore::read_rows(size_t first, size_t count, std::span<const size_t> columns,
                           const std::function<void(Batch)>& visit) const {
  visit_rows(*this, first, count, [&](size_t index) { return read(index, columns); }, visit);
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

// Once an entry is on disk only drop() changes it, so it is loaded without the lock.
Batch BatchStore::read(size_t index) const {
  const Entry& found = entry(index);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto* columns = std::get_if<0>(&found.columns)) return {found.rows, *columns};
  }
  return std::get<SpilledBatch>(found.columns).load(types_, found.rows);
}

Batch BatchStore::read(size_t index, std::span<const size_t> columns) const {
  const Entry& found = entry(index);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto* all = std::get_if<0>(&found.columns)) {
      Batch batch{found.rows, {}};
      for (const size_t column : columns) batch.columns.push_back((*all)[column]);
      return batch;
    }
  }
  return std::get<SpilledBatch>(found.columns).load(types_, found.rows, columns);
}

bool BatchStore::evict_one(QueryContext& query) {
  const std::scoped_lock lock(mutex_);
  for (; evictable_end_ > 0; --evictable_end_) {
    Entry& last = entries_[evictable_end_ - 1];
    const auto* columns = std::get_if<0>(&last.columns);
    if (columns == nullptr || columns->empty()) continue;
    last.columns = SpilledBatch({last.rows, *columns}, query.spill_file());
    return true;
  }
  return false;
}

Batch BatchStore::take(size_t index) {
  Batch batch = read(index);
  drop(index);
  return batch;
}

void BatchStore::drop(size_t index) {
  decltype(Entry::columns) dropped;  // Freed after the lock is.
  Entry& found = entry(index);
  const std::scoped_lock lock(mutex_);
  dropped.swap(found.columns);
}

void BatchStore::clear() {
  if (has_notes_) load_notes();
  std::vector<Entry> dropped;
  const std::scoped_lock lock(mutex_);
  dropped.swap(entries_);
  count_other_bytes(-static_cast<ptrdiff_t>(dropped.capacity() * sizeof(Entry)));
  size_ = evictable_end_ = 0;
}

std::vector<Batch> BatchStore::take_all() {
  std::vector<Batch> batches;
  batches.reserve(size());
  for (size_t i = 0; i < size(); ++i) batches.push_back(take(i));
  clear();
  return batches;
}

}  // namespace frazil
