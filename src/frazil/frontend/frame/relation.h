// A step's result while a query is being resolved, and the basic ways to extend it.
#pragma once

#include "frazil/column/table.h"
#include "frazil/plan/plan.h"

namespace frazil {

// Owns its node: to use one twice, duplicate() it.
struct Relation {
  Node* node = nullptr;
  Scope scope;
};

Relation scan_relation(Plan& plan, std::shared_ptr<const Source> source,
                       std::shared_ptr<const Dataset> dataset);
Relation scan_relation(Plan& plan, Table table);

// Puts `operation` on top of the relation.
void extend(Plan& plan, Relation& relation, Node::Operation operation);

// The id of a column that holds an elementwise expression. It does not enter the scope.
ColumnId define(Plan& plan, Relation& relation, const BoundPtr& value, const std::string& name);
// Likewise, where the name only serves messages.
std::vector<ColumnId> define_all(Plan& plan, Relation& relation, std::span<const BoundPtr> values);

struct Duplicate {
  Relation relation;
  ColumnMap ids;  // From the original's columns to the duplicate's.
};

// A second relation with the same rows. What is cheap runs twice; the rest runs once and is stored.
// `also_used` are columns outside the scope that either relation still needs.
Duplicate duplicate(Plan& plan, Relation& relation, std::span<const ColumnId> also_used = {});
// Makes the relation read a stored result.
void store_relation(Plan& plan, Relation& relation, std::span<const ColumnId> also_used = {});

}  // namespace frazil
