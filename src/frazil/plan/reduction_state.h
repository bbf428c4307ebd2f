// A reduction in phases, between which its state travels as a Struct column. Cluster tasks each
// reduce their own rows this way, and a ROLLUP reduces each level from the one below.
//
//   AGGREGATE [n = x.sum()] BY [k]   ->   AGGREGATE [n = n.sum.final()] BY [k]
//                                           AGGREGATE [n = x.sum.partial()] BY [k]
#pragma once

#include "frazil/plan/plan.h"

namespace frazil {

// In all of these, `call` is a Reduction and `state` a column that partial_state() gave.

// Reduces rows to a state. `position` is their order, for a call that reads it.
BoundPtr partial_state(const Bound& call, const BoundPtr& position = nullptr);
// Reduce states to a state, and to the call's result.
BoundPtr merged_state(const Bound& call, const BoundPtr& state);
BoundPtr merged_result(const Bound& call, const BoundPtr& state);
// Elementwise: the call's result for each state alone.
BoundPtr result_of_state(const Bound& call, const BoundPtr& state);

// Returns the first phase of a streaming aggregate, and leaves the second. `position` is a row
// order that all tasks share, if a reduction reads order.
Aggregate split_off_partial(Plan& plan, Aggregate& groups, std::optional<ColumnId> position);

}  // namespace frazil
