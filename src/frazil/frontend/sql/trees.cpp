#include "frazil/frontend/sql/trees.h"

#include "frazil/base/check.h"
#include "frazil/frontend/frame/lowering.h"
#include "frazil/frontend/sql/type_names.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/supertype.h"
#include "frazil/plan/subtree.h"

namespace frazil::sql_frontend {
namespace {

// Its scope has no names, but lists all that must survive if the tree is stored.
Relation relation_of(Node* tree) {
  return {tree, {{}, visible_columns(*tree)}, is_dependent(*tree)};
}

}  // namespace

void extend(Plan& plan, Node*& tree, Node::Operation operation) {
  tree = plan.add(std::move(operation), {tree});
}

void add_filter(Plan& plan, Node*& tree, std::vector<BoundPtr> predicates) {
  if (!predicates.empty()) extend(plan, tree, Filter{std::move(predicates)});
}

void define_as(Plan& plan, Node*& tree, ColumnId id, BoundPtr value) {
  if (tree->as<Compute>() == nullptr) extend(plan, tree, Compute{});
  tree->as<Compute>()->definitions.push_back({id, std::move(value)});
}

ColumnId define(Plan& plan, Node*& tree, const BoundPtr& value, const std::string& name) {
  if (value->is_column()) return value->column;
  const ColumnId id = plan.add_column({name.empty() ? to_string(value) : name, value->type});
  define_as(plan, tree, id, value);
  return id;
}

void aggregate(Plan& plan, Node*& tree, std::vector<ColumnId> keys, std::span<BoundPtr> values) {
  Relation relation = relation_of(tree);
  frazil::aggregate(plan, relation, std::move(keys), values);
  tree = relation.node;
}

void make_elementwise(Plan& plan, Node*& tree, std::span<BoundPtr> values) {
  Relation relation = relation_of(tree);
  const ColumnSet own(relation.scope.ids.begin(), relation.scope.ids.end());
  // The lowering reads each column from the tree, so those of an outer query are copied into it.
  ColumnMap copies;
  for (const ColumnId id : columns_of(values)) {
    if (own.contains(id)) continue;
    define_as(plan, tree, copies[id] = plan.add_column(plan.field(id)), plan.column(id));
  }
  if (!copies.empty()) {
    for (BoundPtr& value : values) value = rename_columns(value, copies);
    relation = relation_of(tree);
  }
  frazil::make_elementwise(plan, relation, values);
  tree = relation.node;
}

Node* copy_of(Plan& plan, Node*& tree, ColumnMap& ids) {
  Relation relation = relation_of(tree);
  // A group's key may be a column of an outer query, which keeps its id.
  std::erase_if(relation.scope.ids, [&](ColumnId) { return relation.is_dependent; });
  Duplicate copy = duplicate(plan, relation);
  tree = relation.node;
  ids = std::move(copy.ids);
  return copy.relation.node;
}

Node* one_row(Plan& plan) { return scan_relation(plan, Table({}, {}, 1)).node; }

BoundPtr as_list(const BoundPtr& value) {
  const DataType& type = value->type;
  if (type.id() != TypeId::List && type.id() != TypeId::Array && !type.is_null())
    fail<InvalidOperationError>("UNNEST takes a list, but this is {}", type_name(type));
  return cast_to(value, List(type.is_null() ? type : type.inner()));
}

DataType column_type_for(const DataType& left, const DataType& right) {
  const std::optional<DataType> common = left == right ? left : supertype(left, right);
  if (!common)
    fail<SchemaError>("one column cannot hold both {} and {}", type_name(left), type_name(right));
  return *common;
}

BoundPtr widened(const BoundPtr& value, const DataType& type) {
  // A decimal that meets a float is as inexact as the float.
  const bool is_exact =
      may_round(value->type, type) && !(value->type.is_decimal() && type.is_float());
  return is_exact ? bind_call("exact_cast", {value}, {{"dtype", type}}) : cast_to(value, type);
}

}  // namespace frazil::sql_frontend
