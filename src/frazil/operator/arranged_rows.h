// Brings equal keys together among rows that are all in memory, and cuts them into parts for
// threads to work on. Each value moves once, to a place that is worked out beforehand, which takes
// a third of the time that Partitions do.
//
// Keys that ascend stay where they are, and few keys go group by group, in order of appearance.
// Many go by their hash, and each part then still has to be grouped. None of that depends on the
// threads.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "frazil/store/batch_store.h"

namespace frazil {

class ArrangedRows {
 public:
  struct Part {
    Batch rows;
    // If is_grouped(): where each group starts and the last ends, and the groups' keys.
    Indices offsets;
    Batch keys;
  };

  // Finds the places of a sealed store's rows. Nothing if there is no room for them, or if a part
  // would be too large for a worker.
  static std::optional<ArrangedRows> of(const BatchStore& store, std::span<const size_t> keys);

  bool is_grouped() const { return !keys_.columns.empty(); }
  // Where each row goes. Empty if all stay.
  const Indices& places() const { return places_; }

  // Moves some columns of all the store's batches to their places.
  void load(std::vector<Batch> batches);

  size_t size() const { return part_starts_.size() - 1; }
  Part part(size_t index) const;

 private:
  ArrangedRows() = default;

  void find_runs(const BatchStore& store, std::span<const size_t> keys);
  bool place_by_group(const BatchStore& store, std::span<const size_t> keys);
  void place_by_hash(const BatchStore& store, std::span<const size_t> keys);
  // Returns the rows of the longest.
  size_t cut_into_parts();

  Indices places_;
  Indices offsets_;  // Of the groups, or of the hashes.
  Batch keys_;
  std::vector<size_t> part_starts_;  // Among the offsets.
  Batch rows_;
};

}  // namespace frazil
