// An aggregate in two phases, between which each reduction's state travels as a Struct column.
//
//   AGGREGATE [n = x.sum()] BY [k]   ->   AGGREGATE [n = n.sum.final()] BY [k]
//                                           AGGREGATE [n = x.sum.partial()] BY [k]
#pragma once

#include "frazil/plan/plan.h"

namespace frazil {

// Returns the first phase of a streaming aggregate, and leaves the second. `position` is a row
// order that all tasks share, if a reduction reads order.
Aggregate split_off_partial(Plan& plan, Aggregate& groups, std::optional<ColumnId> position);

}  // namespace frazil
