// Builds a join from any predicates, by sorting them into keys, filters of one side and the rest.
//
//                                         LEFT JOIN ON [k = j + 1] WHERE [a < b]
//   l LEFT JOIN r ON k = j + 1              l
//     AND a < b AND b > 0           ->      COMPUTE [j + 1]
//                                             FILTER [b > 0]
//                                               r
#pragma once

#include "frazil/plan/plan.h"

namespace frazil {

// `join` gives the kind and the flags, and has no keys yet. The result is the Join, or for an inner
// join perhaps a Filter above it.
Node* join_on(Plan& plan, Join join, Node* left, Node* right, std::span<const BoundPtr> predicates);

// Adds a pair of keys to a Join node, whose other keys may treat nulls differently.
void add_join_keys(Plan& plan, Node& node, ColumnId left, ColumnId right, bool nulls_equal);

}  // namespace frazil
