// Groups rows before the joins that only add their labels, where that leaves far fewer.
//
//   AGGREGATE [x.sum()] BY [name]          AGGREGATE [x.sum.final()] BY [name]
//     INNER JOIN ON [k = id]        ->       INNER JOIN ON [k = id]
//       SCAN [k, x]                            AGGREGATE [x.sum.partial()] BY [k]
//       SCAN [id, name]                          SCAN [k, x]
//                                              SCAN [id, name]
//
// A state that a join repeats is merged as often, so the joins may have any number of matches.
#pragma once

#include "frazil/optimizer/statistics.h"

namespace frazil {

// The joins below the Aggregate `node` must have their order and their estimates.
void group_before_joins(Plan& plan, Node& node, const Statistics& statistics);

}  // namespace frazil
