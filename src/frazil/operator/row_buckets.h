// Puts rows that were partitioned or sorted back in the order of their numbers. They wait in
// buckets of neighbouring numbers, which spill. Where there are too many buckets to fill at once,
// rows wait in groups of buckets, and a group is dealt out when its first bucket is wanted.
#pragma once

#include <deque>

#include "frazil/store/batch_store.h"

namespace frazil {

class RowBuckets {
 public:
  // Collects one thread's short batches. Each would leave a few rows in every bucket, and what a
  // store notes about a piece takes memory even when the piece has spilled.
  class Writer {
   public:
    explicit Writer(RowBuckets& buckets) : buckets_(buckets) {}

    void add(Batch batch);
    void flush();

   private:
    RowBuckets& buckets_;
    std::vector<Batch> pending_;
    size_t bytes_ = 0;
  };

  // Bucket `i` is for the numbers from `bounds[i]` up to `bounds[i + 1]`.
  RowBuckets(std::vector<DataType> types, std::vector<size_t> bounds);

  // From any thread. The batch has one more column than `types`: its rows' numbers, as UInt64.
  // A bucket keeps its rows in the order of their morsels.
  void add(const Batch& batch, size_t morsel = 0);
  // Once each of its numbers has been added, once. Empties the bucket.
  Batch take(size_t bucket);
  // Instead of that, after all rows: the bucket as it was filled, with the numbers.
  BatchStore& open(size_t bucket);

 private:
  void deal_out(size_t group);

  std::vector<size_t> bounds_;
  std::deque<BatchStore> buckets_;
  size_t buckets_in_group_ = 1;
  std::vector<size_t> group_bounds_;
  std::deque<BatchStore> groups_;  // Empty if rows go straight to their buckets.
  std::mutex dealing_;
  std::vector<bool> is_dealt_;
};

// The first row of each run of a sealed store's batches, and then the end.
std::vector<size_t> row_bounds(const BatchStore& store, std::span<const size_t> starts);

}  // namespace frazil
