// Cuts an optimized plan into pipelines, and runs them one at a time.
#pragma once

#include "frazil/plan/plan.h"
#include "frazil/runtime/operator.h"

namespace frazil {

using PlanMetrics = std::unordered_map<const Node*, OperatorMetrics>;

// Sends the plan's result, as the columns of its schema, to `sinks`: one for each of its Results,
// or else just one. Needs a QueryContext. `sink_name` is for messages.
void run_plan(const Plan& plan, std::vector<std::shared_ptr<Operator>> sinks, const char* sink_name,
              PlanMetrics* metrics);
// Likewise for some columns of one tree, which reads no shared plan and starts with `filters`.
void run_tree(const Plan& plan, const Node& root, const std::vector<ColumnId>& columns,
              RuntimeFilters filters, std::shared_ptr<Operator> sink, const char* sink_name);

}  // namespace frazil
