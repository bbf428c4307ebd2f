// The groups of one SELECT, with its aggregates. They are collected while its clauses are bound,
// and become plan nodes afterwards.
#pragma once

#include "frazil/frontend/sql/ast.h"
#include "frazil/plan/plan.h"

namespace frazil::sql_frontend {

struct Grouping {
  struct Key {
    ExpressionPtr syntax;
    std::string name;
    BoundPtr value;   // Over the rows before grouping.
    ColumnId result;  // With grouping sets, this is null in the sets that lack the key.
  };
  // A call of GROUPING(...), which has a bit for each of its keys that a row's set lacks.
  struct Indicator {
    std::vector<size_t> keys;
    ColumnId result;
  };

  // Replaces the tree's rows with its groups.
  void apply(Plan& plan, Node*& tree) const;

  std::vector<Key> keys;
  std::vector<std::vector<size_t>> sets;  // Positions in `keys`, ascending.
  std::vector<Definition> aggregates;
  std::vector<Indicator> indicators;
};

}  // namespace frazil::sql_frontend
