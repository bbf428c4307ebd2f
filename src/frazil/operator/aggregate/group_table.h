// Groups with the running state of their reductions. One thread uses it at a time.
//
// State leaves and enters as ordinary rows: the keys, then each reduction's columns. That one form
// serves for merging threads' tables and for spilling.
#pragma once

#include "frazil/algorithm/grouper.h"
#include "frazil/function/function.h"
#include "frazil/operator/aggregate/ascending_runs.h"
#include "frazil/operator/partitions.h"

namespace frazil {

struct GroupLayout {
  struct Reducer {
    const Reduction* reduction;
    std::vector<size_t> arguments;  // Positions in an input batch, which starts with the keys.
    size_t state_columns = 0;
  };

  std::vector<DataType> key_types;
  std::vector<Reducer> reducers;

  // Hands over the batch in parts so short that a worker has room for a group for each row.
  void for_each_part(const Batch& batch, const std::function<void(const Batch&)>& visit) const;
};

// Gives one worker's batches places that ascend through the whole input.
class BatchPlaces {
 public:
  size_t next(size_t morsel) {
    return last_ = morsel == morsel_of(last_) ? last_ + 1 : morsel << kBatchBits;
  }
  static size_t morsel_of(size_t place) { return place >> kBatchBits; }

 private:
  static constexpr int kBatchBits = 32;

  size_t last_ = 0;
};

class GroupTable {
 public:
  explicit GroupTable(const GroupLayout& layout, size_t expected_groups = 0);

  size_t size() const { return runs_ ? runs_->size() : grouper_ ? grouper_->size() : 1; }
  // Set for as long as the only key has ascended.
  const std::optional<AscendingRuns>& runs() const { return runs_; }
  size_t byte_size() const;

  // `place` is from BatchPlaces.
  void update(Batch input, size_t place);
  // The groups are in order of first appearance, and these say in which morsels that was.
  const std::vector<Cut>& cuts() const { return cuts_; }

  // These use the table up.
  Batch export_state();
  Batch finish();

  // The state in which each row is a group of its own.
  static Batch state_of_rows(const GroupLayout& layout, Batch& input);

  // The results for rows of state that are all in memory, in order of first appearance.
  static Batch finish_state(const GroupLayout& layout, const Batch& state);
  // Likewise where no key repeats, except that the single rows of `rest` belong to the last group.
  static Batch finish_run(const GroupLayout& layout, const Batch& state,
                          std::span<const Batch> rest);
  // Likewise for any number of rows with one key. Empties the store.
  static Batch finish_one_group(const GroupLayout& layout, BatchStore& state);

 private:
  const uint32_t* find_groups(const Batch& batch);
  void leave_runs();
  bool is_quicker_by_group(const Batch& input) const;
  void merge(const Batch& state, const uint32_t* groups, size_t group_count);
  Batch with_results(Batch keys);
  Batch keys();

  const GroupLayout* layout_;
  std::optional<AscendingRuns> runs_;
  std::optional<Grouper> grouper_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  Vector<uint32_t> ids_;
  std::vector<Cut> cuts_;
  size_t kept_bytes_ = 0;  // Of the strings and nested values that new groups may have kept.
};

}  // namespace frazil
