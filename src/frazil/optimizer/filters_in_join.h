// What becomes of the predicates that reach a join from above.
//
//   FILTER [a > 1, b == c + 1]          INNER JOIN ON [b = key]
//     CROSS JOIN                  ->      FILTER [a > 1]
//       SCAN [a, b]                         SCAN [a, b]
//       SCAN [c]                          COMPUTE [key = c + 1]
//                                           SCAN [c]
//
// An outer join becomes an inner one where a predicate would drop its unmatched rows.
#pragma once

#include "frazil/optimizer/moving_predicate.h"
#include "frazil/optimizer/origins.h"

namespace frazil {

// Leaves above the join those that must stay there, and returns those that go on into each input.
std::array<MovingPredicates, 2> place_filters_in_join(Plan& plan, ColumnOrigins& origins,
                                                      Node*& place, MovingPredicates predicates,
                                                      bool gives_hints);

}  // namespace frazil
