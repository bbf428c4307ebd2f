// A step's result while a query is being resolved, and the basic ways to extend it.
#pragma once

#include "frazil/column/table.h"
#include "frazil/plan/plan.h"

namespace frazil {

// A plan node and the names of its output columns. A node has one parent, so to use a relation
// twice, duplicate() it.
struct Relation {
  Node* node = nullptr;
  Scope scope;
  // Set for a correlated subquery, which cannot be stored; see is_dependent().
  bool is_dependent = false;
};

Relation scan_relation(Plan& plan, std::shared_ptr<const Source> source,
                       std::shared_ptr<const Dataset> dataset);
Relation scan_relation(Plan& plan, Table table);

// Puts `operation` on top of the relation.
void extend(Plan& plan, Relation& relation, Node::Operation operation);

// Computes an elementwise expression as a column and returns its id. The column is not added to the
// scope.
ColumnId define(Plan& plan, Relation& relation, const BoundPtr& value, const std::string& name);
// As define(), for columns whose names appear only in messages.
std::vector<ColumnId> define_all(Plan& plan, Relation& relation, std::span<const BoundPtr> values);

struct Duplicate {
  Relation relation;
  ColumnMap ids;  // From the original's columns to the duplicate's.
};

// A second relation with the same rows. A cheap subplan is copied and runs twice; any other is
// materialised once and read by both. `also_used` are columns outside the scope that either
// relation still needs.
Duplicate duplicate(Plan& plan, Relation& relation, std::span<const ColumnId> also_used = {});
// Materialises the relation as a shared plan, and makes it read that.
void store_relation(Plan& plan, Relation& relation, std::span<const ColumnId> also_used = {});

}  // namespace frazil
