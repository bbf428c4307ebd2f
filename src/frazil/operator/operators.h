// Makes the operators for each kind of plan node. An operator's batches hold its node's `outputs`,
// in that order. Operators hold all the state of one run, and the plan outlives them.
#pragma once

#include "frazil/plan/plan.h"
#include "frazil/plan/sink.h"
#include "frazil/runtime/operator.h"
#include "frazil/store/batch_store.h"

namespace frazil {

using StorePtr = std::shared_ptr<BatchStore>;

// `shared_result` is for a scan of a shared plan or of a recursion's round, and is filled by the
// time that the scan runs.
std::shared_ptr<Feed> make_scan_feed(const Plan& plan, const Node& node, StorePtr shared_result,
                                     const RuntimeFilters& filters);

// Also for a Check.
std::shared_ptr<Operator> make_filter(const Plan& plan, const Node& node);
std::shared_ptr<Operator> make_compute(const Plan& plan, const Node& node);
std::shared_ptr<Operator> make_explode(const Plan& plan, const Node& node);
// Also for a RowOrder that counts.
std::shared_ptr<Operator> make_row_index(const Plan& plan, const Node& node);
std::shared_ptr<Operator> make_row_order(const Plan& plan, const Node& node);
// Picks `outputs`, which may repeat, from batches of `inputs`.
std::shared_ptr<Operator> make_projection(const Plan& plan, std::span<const ColumnId> inputs,
                                          std::span<const ColumnId> outputs);

// An operator, and what runs once all rows have passed it.
struct Trailed {
  std::shared_ptr<Operator> passing;
  std::shared_ptr<Feed> trailer;
};
Trailed make_check_order(const Plan& plan, const Node& node);

std::shared_ptr<Operator> make_slice(const Plan& plan, const Node& node);
Blocking make_slice_from_end(const Plan& plan, const Node& node);

Blocking make_sort(const Plan& plan, const Node& node);
Blocking make_hash_aggregate(const Plan& plan, const Node& node);
Blocking make_segment_aggregate(const Plan& plan, const Node& node);
Blocking make_window(const Plan& plan, const Node& node);
Blocking make_whole_columns(const Plan& plan, const Node& node);
std::shared_ptr<Feed> make_zip(const Plan& plan, const Node& node, std::vector<StorePtr> inputs);

struct JoinOperators {
  std::shared_ptr<Operator> build;  // Ends the build side's pipeline.
  std::shared_ptr<Operator> probe;
  std::shared_ptr<Feed> rest;  // The rows that can only come when all have probed.
};
struct JoinState;
// The joins that one pipeline's rows have probed so far. Those that spill can then work together.
struct JoinChain {
  std::vector<std::shared_ptr<JoinState>> joins;
  bool is_interrupted = false;  // Since the last join, by more than filters and computed columns.

  void expect_early_stop() const;
};
// Fills its runtime filters when the build side is complete. Adds itself to the probing side's
// chain.
JoinOperators make_join(const Plan& plan, const Node& node, RuntimeFilters& filters,
                        JoinChain& chain);
JoinOperators make_as_of_join(const Plan& plan, const Node& node);

// Runs a Recursion's second input over the rows of one round, and gives those of the next.
using NextRound = std::function<StorePtr(const StorePtr&)>;
std::shared_ptr<Feed> make_recursion(const Plan& plan, const Node& node, StorePtr first_round,
                                     NextRound next_round);

// Ends a pipeline, and seals the store.
std::shared_ptr<Operator> make_store_sink(StorePtr store);
// Reads a store once, freeing it as it goes.
std::shared_ptr<Feed> make_store_feed(StorePtr store);
std::shared_ptr<Operator> make_writer_sink(SinkWriter& writer);
std::shared_ptr<Operator> make_discarding_sink();

// Where each of `wanted` is among `columns`. One that is missing is taken to come right after them.
std::vector<size_t> positions_of(std::span<const ColumnId> wanted,
                                 std::span<const ColumnId> columns);
// 0, 1 and so on, up to `count`.
std::vector<size_t> first_numbers(size_t count);

}  // namespace frazil
