// What the expressions of one clause need before they can be computed row by row.
//
// Binding an expression gives an elementwise one. Each subquery, window or UNNEST in it is replaced
// by a column, and waits here until the rows that it works on have a plan.
#pragma once

#include "frazil/frontend/sql/subquery.h"
#include "frazil/plan/subtree.h"

namespace frazil::sql_frontend {

struct Clause {
  const char* name;  // For messages.
  // It is computed after any grouping, so it may hold aggregates, and read only the groups' keys.
  bool is_after_grouping = false;
  bool allows_windows = false;  // And UNNEST.

  std::vector<Subquery> subqueries = {};
  std::vector<Definition> windows = {};            // Also constants that must be columns.
  std::vector<Definition> unnests = {};            // The ids of the elements, and the lists.
  std::unordered_map<size_t, Named> aliases = {};  // The select items bound so far, by position.

  // The columns that the waiting parts will define.
  ColumnSet awaited_columns() const;
  // Adds the waiting parts to the tree, each after those that it reads.
  void apply(Plan& plan, Node*& tree);
  // Does that, and keeps the rows that pass. Predicates that wait for nothing go first.
  void filter(Plan& plan, Node*& tree, std::span<const BoundPtr> predicates);
};

// All that a subquery reads of the queries around it.
std::vector<ColumnId> outer_columns_of(const Subquery& subquery);

// Gives each row a row for each element of its lists, side by side. Shorter lists are padded with
// nulls. `position` receives the elements' numbers, from 1.
void unnest(Plan& plan, Node*& tree, std::span<const Definition> lists,
            std::optional<ColumnId> position = {});

}  // namespace frazil::sql_frontend
