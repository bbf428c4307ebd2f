// The right side of an as-of join in memory. Any number of threads may search it.
//
// Rows of both sides start with the join's keys; the right's go on with the columns that come out.
#pragma once

#include "frazil/algorithm/grouper.h"
#include "frazil/column/batch.h"
#include "frazil/plan/plan.h"

namespace frazil {

class AsOfTable {
 public:
  // One worker's scratch space.
  struct Scratch {
    Grouper::Lookup lookup;
    Vector<uint32_t> cursors;  // For each group, where its last search ended.
  };

  AsOfTable(const AsOfJoin& join, const Batch& right);

  // For each left row, the columns that come out of its partner, or nulls.
  Batch partners(const Batch& left, Scratch& scratch) const;

 private:
  const AsOfJoin& join_;
  Batch passed_;
  std::optional<Grouper> grouper_;
  // The last key, without nulls, group by group; where each group starts; and each value's row,
  // unless that is its position.
  Column values_;
  Indices offsets_;
  Indices rows_;
};

}  // namespace frazil
