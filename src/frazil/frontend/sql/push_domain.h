// The general way to decorrelate, after Neumann and Kemper, "Unnesting Arbitrary Queries" (2015).
//
// The domain has a row for each distinct combination of the outer columns that a subquery reads. It
// is joined in below the lowest node that reads them, and each node above then keeps the
// combinations apart: groups and windows get them as keys, and a limit counts within them.
//
//   AGGREGATE [m = x.max()]              AGGREGATE [m = x.max()] BY [d], left-joined to the domain
//     FILTER [x < t.a]            ->       FILTER [x < d]
//       SCAN s                               CROSS JOIN of s and DISTINCT t.a AS d
#pragma once

#include "frazil/plan/subtree.h"

namespace frazil::sql_frontend {

// The nodes of a tree that read any of `columns`, or have a node below them that does.
std::unordered_set<const Node*> correlated_nodes(const Node& root, const ColumnSet& columns);

// Rewrites `subquery` so that it reads none of `columns`, which `outer` provides. Returns the
// column of the subquery that now stands for each.
ColumnMap push_domain(Plan& plan, Node*& outer, Node*& subquery, std::span<const ColumnId> columns);

// What each definition of an aggregate gives for no rows, as a literal.
std::vector<BoundPtr> values_for_no_rows(const Plan& plan, const Aggregate& aggregate);

}  // namespace frazil::sql_frontend
