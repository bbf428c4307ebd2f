// The one spillable container: an append-only list of immutable, compact batches. Operators keep
// their bulk here, and it goes to disk when memory runs short: as it arrives, or later if the query
// would otherwise fail.
//
// Any thread may append. After seal(), any thread may read.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <variant>

#include "frazil/platform/task_log.h"
#include "frazil/store/kept_dictionaries.h"
#include "frazil/store/spill_notes.h"

namespace frazil {

class QueryContext;

class BatchStore {
 public:
  // Coalesces one worker's small batches before they enter the store.
  class Writer {
   public:
    explicit Writer(BatchStore& store) : store_(store) {}

    // Flush before moving to another morsel.
    void add(Batch batch, size_t morsel);
    void flush();

   private:
    BatchStore& store_;
    KeptDictionaries dictionaries_;
    std::vector<Batch> pending_;
    size_t rows_ = 0;
    size_t bytes_ = 0;
    size_t morsel_ = 0;
  };

  // A store that never spills holds a result, whose text may stay indexed.
  enum class Spilling : uint8_t { Allowed, Never };

  explicit BatchStore(std::vector<DataType> types, Spilling spilling = Spilling::Allowed)
      : types_(std::move(types)), spilling_(spilling) {}
  ~BatchStore();
  BatchStore(const BatchStore&) = delete;
  BatchStore& operator=(const BatchStore&) = delete;

  const std::vector<DataType>& types() const { return types_; }

  // The columns may have any form. The batches of one morsel must be appended in order.
  void append(Batch batch, size_t morsel);
  // Splits a long batch first, since a spilled batch can only be read back whole.
  void append_in_batches(const Batch& batch, size_t morsel);
  // Puts the batches in the order of their morsels.
  void seal();

  size_t size() const { return size_; }
  size_t rows() const { return rows_; }
  size_t byte_size() const { return bytes_; }  // As if all were in memory.
  size_t rows_of(size_t index) const { return entry(index).rows; }
  size_t bytes_of(size_t index) const { return entry(index).bytes; }
  size_t morsel_of(size_t index) const { return entry(index).morsel; }
  size_t first_row_of(size_t index) const { return entry(index).first_row; }
  size_t index_of_row(size_t row) const;

  Batch read(size_t index) const;
  Batch read(size_t index, std::span<const size_t> columns) const;
  // For a batch that will not be read again.
  Batch take(size_t index);
  void drop(size_t index);
  // Drops all batches. Afterwards size() is zero, while rows() and byte_size() stay as they were.
  void clear();
  std::vector<Batch> take_all();
  // Visits the rows of this range in order. The range may reach past the end.
  void read_rows(size_t first, size_t count, const std::function<void(Batch)>& visit) const;
  void read_rows(size_t first, size_t count, std::span<const size_t> columns,
                 const std::function<void(Batch)>& visit) const;
  // Groups consecutive batches into runs of about that many rows or bytes. Returns the index of
  // each run's first batch, followed by size().
  std::vector<size_t> cut_into_runs(size_t max_rows, size_t max_bytes) const;

  // Sends the last batch that is in memory to disk. False if there is none.
  bool evict_one(QueryContext& query);

 private:
  struct Entry : SpillNotes::Facts {
    std::variant<std::vector<Column>, SpilledBatch> columns;
  };

  Entry& entry(size_t index) const {
    if (has_notes_.load(std::memory_order_acquire)) load_notes();
    return entries_[index];
  }
  void load_notes() const;
  void append_as_it_is(Batch batch, size_t morsel, bool spills);
  // These need the lock.
  void reserve_entries(size_t count) const;
  void put_in_order() const;

  std::vector<DataType> types_;
  Spilling spilling_;
  size_t size_ = 0;
  size_t bytes_ = 0;
  size_t rows_ = 0;
  std::atomic<bool> is_offered_{false};
  // No counted memory is allocated under it, as that could call for an eviction.
  mutable TimedMutex mutex_;
  mutable std::vector<Entry> entries_;
  mutable size_t evictable_end_ = 0;  // No entry from here on is in memory.
  // Batches that spilled on arrival become entries only when the store is first read, since
  // partitions are read a few at a time.
  mutable std::mutex loading_;
  mutable SpillNotes notes_;
  mutable std::atomic<bool> has_notes_{false};
};

}  // namespace frazil
