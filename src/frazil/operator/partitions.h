// Rows spread over stores by the hash of some columns, so that equal keys end up together and each
// store can be worked on alone: by its own thread, and within the memory limit.
#pragma once

#include <deque>

#include "frazil/algorithm/distinct_sketch.h"
#include "frazil/algorithm/row_packer.h"
#include "frazil/store/batch_store.h"

namespace frazil {

// Where a run of a batch's rows belongs in the order of all rows. It reaches to the next cut.
struct Cut {
  size_t first_row;
  size_t place;  // Sorts as a morsel's number does in a BatchStore.
};

void append_cuts(BatchStore& store, const Batch& batch, std::span<const Cut> cuts);

class Partitions {
 public:
  static constexpr size_t kCount = 64;
  // Two keys stay together through this many rounds of hashing once in 10^13 times.
  static constexpr size_t kMaxLevel = 8;

  // Collects one worker's batches, so that each partition gets a piece of a useful size.
  class Writer {
   public:
    explicit Writer(Partitions& partitions) : partitions_(partitions) {}

    // Each partition keeps its rows in order, provided that this is flushed between morsels.
    void add(Batch batch, size_t morsel);
    // For rows of several morsels. Nothing may be pending.
    void add(const Batch& batch, std::span<const Cut> cuts);
    void flush();

   private:
    void write(bool spreads);

    Partitions& partitions_;
    std::vector<Batch> pending_;
    size_t rows_ = 0;
    size_t bytes_ = 0;
    size_t morsel_ = 0;
  };

  // Each `level` hashes differently. `count` is a power of two.
  Partitions(std::vector<DataType> types, std::vector<size_t> keys, size_t level = 0,
             size_t count = kCount);

  // Into how many to split a partition of that level, which is `excess` times too large.
  static size_t finer_count(size_t level, size_t excess);

  // Spreads the rows at once, from any thread. Each partition keeps them in the order of their
  // cuts.
  void add(const Batch& given, std::span<const Cut> cuts);

  // About how many distinct keys have been spread so far. Thread-safe, and only for level 0.
  size_t estimated_keys() const;

  // Few rows stay together, as the only partition, unless `always_spread`.
  void seal(bool always_spread = false);
  size_t size() const { return is_spread_ ? count_ : 1; }
  BatchStore& operator[](size_t index) { return is_spread_ ? stores_[index] : loose_; }

  // Moves a sealed store's rows in, with `adapt` applied to each batch and its first row's number.
  void add_all(BatchStore& store, bool in_parallel,
               const std::function<Batch(Batch, size_t)>& adapt = {});

  // Hands over a partition's rows, in parts that each fit in a worker's share of memory or else
  // have one key.
  void for_each_part(size_t index, const std::function<void(BatchStore&)>& visit);

 private:
  void spread(const Batch& batch, size_t morsel);
  void make_stores();
  void unpack(size_t index);

  std::vector<size_t> keys_;
  size_t level_;
  size_t count_;
  BatchStore loose_;  // Batches too short to be worth spreading before the total is known.
  std::once_flag stores_made_;
  std::deque<BatchStore> stores_;
  // For rows so wide that a partition gets few at a time. They wait here until seal().
  std::optional<RowPacker> packer_;
  std::deque<BatchStore> packed_;
  std::atomic<bool> is_spread_{false};
  mutable std::mutex sketch_mutex_;
  DistinctSketch first_keys_;  // The first partition stands for all.
};

// Each row's partition, out of a power of two.
void number_partitions(Batch keys, size_t level, size_t count, uint32_t* numbers);

// The rows in the order in which Partitions would hand them over, by their first `keys` columns.
// Whether rows were spread depends on the threads, and this hides the difference.
Batch in_partition_order(const Batch& batch, size_t keys);

}  // namespace frazil
