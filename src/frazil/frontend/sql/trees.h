// Small steps of building a plan, on a bare tree whose names are kept elsewhere.
#pragma once

#include "frazil/plan/plan.h"

namespace frazil::sql_frontend {

// Each of these puts something on top of `tree`.
void extend(Plan& plan, Node*& tree, Node::Operation operation);
void add_filter(Plan& plan, Node*& tree, std::vector<BoundPtr> predicates);
void define_as(Plan& plan, Node*& tree, ColumnId id, BoundPtr value);
// The id of a column that holds the elementwise value. A bare column adds nothing.
ColumnId define(Plan& plan, Node*& tree, const BoundPtr& value, const std::string& name = "");
// As those in frontend/frame/lowering.h, also for a correlated tree.
void aggregate(Plan& plan, Node*& tree, std::vector<ColumnId> keys, std::span<BoundPtr> values);
void make_elementwise(Plan& plan, Node*& tree, std::span<BoundPtr> values);

// A second tree with the same rows, under the ids that `ids` receives. What is costly is stored.
Node* copy_of(Plan& plan, Node*& tree, ColumnMap& ids);

// A scan of one row without columns: the FROM clause of a SELECT that has none.
Node* one_row(Plan& plan);

// A List, from a List, an Array or a null. Throws InvalidOperationError for other types.
BoundPtr as_list(const BoundPtr& value);

// The one type that SQL gives values of these two types in a column. Throws SchemaError.
DataType column_type_for(const DataType& left, const DataType& right);
// A cast to such a type, which fails rather than round.
BoundPtr widened(const BoundPtr& value, const DataType& type);

}  // namespace frazil::sql_frontend
