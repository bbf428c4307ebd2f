// Groups with the running state of their reductions. One thread uses it at a time.
//
// State leaves and enters as ordinary rows: the keys, then each reduction's columns. That one form
// serves for merging threads' tables and for spilling.
#pragma once

#include "frazil/algorithm/grouper.h"
#include "frazil/column/batch.h"
#include "frazil/function/function.h"

namespace frazil {

struct GroupLayout {
  struct Reducer {
    const Reduction* reduction;
    std::vector<size_t> arguments;  // Positions in an input batch, which starts with the keys.
    size_t state_columns = 0;
  };

  std::vector<DataType> key_types;
  std::vector<Reducer> reducers;
};

class GroupTable {
 public:
  explicit GroupTable(const GroupLayout& layout, size_t expected_groups = 0);

  size_t size() const { return grouper_ ? grouper_->size() : 1; }
  size_t byte_size() const;

  void update(Batch& input);
  void merge(const Batch& state);

  // These use the table up.
  Batch export_state();
  Batch finish();

  // The state in which each row is a group of its own.
  static Batch state_of_rows(const GroupLayout& layout, Batch& input);

 private:
  const uint32_t* find_groups(const Batch& batch);
  Batch keys();

  const GroupLayout* layout_;
  std::optional<Grouper> grouper_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
  Vector<uint32_t> ids_;
  size_t kept_bytes_ = 0;  // Of the strings and nested values that new groups may have kept.
};

}  // namespace frazil
