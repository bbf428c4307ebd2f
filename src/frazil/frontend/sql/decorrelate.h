// Turns a correlated subquery into a tree that runs once and is joined to the rows around it.
//
// A subquery is bound with the outer query's columns as free columns. Mostly these occur only in
// predicates that can move up into the join:
//
//   FILTER [s.k = t.k, s.x > 0]   ->   FILTER [s.x > 0], joined on s.k = t.k
//
// Otherwise the subquery is computed for each distinct combination of their values, its *domain*,
// all at once; see push_domain.h.
#pragma once

#include "frazil/plan/plan.h"

namespace frazil::sql_frontend {

// For each outer row, the subquery's rows are those of `tree` that pass `predicates` with it.
struct Decorrelated {
  Node* tree;
  std::vector<BoundPtr> predicates;
};

// `outer` may be replaced by a scan of its stored rows. Free columns that it does not provide
// belong to a query further out, and stay free.
Decorrelated decorrelate(Plan& plan, Node*& outer, Node* subquery);

// For a subquery that aggregates without keys, and so has one row even where no row matches. If it
// is correlated only by equalities, this groups it by them, and gives the value of `column` that
// stands for a missing group.
struct GroupedSubquery {
  Decorrelated groups;
  BoundPtr empty_value;
};
std::optional<GroupedSubquery> group_by_correlation(Plan& plan, const Node& outer, Node* subquery,
                                                    ColumnId column);

// If the subquery only computes, filters and unnests, from no table, this puts those steps on top
// of `outer` and returns true. That is an inner join with it.
bool graft(Node*& outer, Node* subquery, bool must_keep_rows);

}  // namespace frazil::sql_frontend
