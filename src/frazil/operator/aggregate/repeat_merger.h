// Spares a group-by of distinct values from keeping its rows.
//
// For `x.n_unique(), y.sum()` by `k`, each worker merges the rows that agree on `k` and `x` in a
// bounded table, and passes on one row for each, with the state of the sum. As in a hash aggregate,
// rows skip the table while they hardly repeat. That measured up to four times as fast as two full
// aggregates, one on top of the other, where most values are distinct.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "frazil/expr/bounded_evaluator.h"
#include "frazil/operator/aggregate/group_table.h"
#include "frazil/operator/operators.h"
#include "frazil/operator/partitions.h"

namespace frazil {

class RepeatMerger {
 public:
  // Null unless each definition is a streaming reduction or a DistinctSummary.
  static std::shared_ptr<RepeatMerger> of(const Plan& plan, const Node& node);

  // One worker's part, which writes the merged rows to `partitions`.
  std::unique_ptr<LocalOperator> make_local(Partitions& partitions);

  // The columns of the merged rows: the keys, the distinct values, then the states.
  std::vector<ColumnId> ids;
  std::vector<DataType> types;
  std::vector<BoundPtr> values;  // The definitions, in terms of those.
  std::atomic<size_t> input_rows{0};

 private:
  class Local;

  GroupLayout layout_;
  std::optional<BoundedEvaluator> evaluator_;
  bool reads_order_ = false;
};

}  // namespace frazil
