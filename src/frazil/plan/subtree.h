// Questions about a node and everything below it, for code that builds or rewrites plans.
#pragma once

#include <unordered_set>

#include "frazil/plan/plan.h"

namespace frazil {

using ColumnSet = std::unordered_set<ColumnId>;

// The columns that a parent of the node may read.
std::vector<ColumnId> visible_columns(const Node& root);
// Those that the tree reads but does not define, in ascending order. Only a correlated subquery has
// any, until it is joined to the query around it.
std::vector<ColumnId> free_columns(const Node& root);
// Whether its rows depend on where it stands: it has free columns, or reads the previous round of a
// Recursion above it. Such a tree cannot be a shared plan.
bool is_dependent(const Node& root);

// A tree that gives the same rows under new ids, which it adds to `ids`. Free columns stay.
Node* clone_tree(Plan& plan, const Node& root, ColumnMap& ids);

}  // namespace frazil
