// Steps that make one row of each group.
#include <unordered_set>

#include "frazil/base/check.h"
#include "frazil/frontend/frame/lowering.h"
#include "frazil/frontend/frame/resolver.h"

namespace frazil {
namespace {

Relation resolve_group_by(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  Relation& relation = inputs[0];
  const std::vector<Named> keys = bind_expressions(options.list<ExprPtr>("keys"), relation.scope);
  std::vector<BoundPtr> key_values = values_of(keys);
  for (BoundPtr& key : key_values) key = with_single_values_as_literals(key);
  make_elementwise(plan, relation, key_values);
  Scope scope;
  for (size_t i = 0; i < keys.size(); ++i) {
    scope.add({keys[i].name, key_values[i]->type},
              define(plan, relation, key_values[i], keys[i].name));
  }

  const std::vector<Named> named =
      bind_expressions(options.list<ExprPtr>("exprs"), relation.scope, scope.schema.names());
  std::vector<BoundPtr> values = values_of(named);
  for (BoundPtr& value : values) {
    if (value->length != ResultLength::One) value = bind_call("implode", {value});
  }
  // Constant keys make one group, even of no rows.
  const bool is_one_group =
      !keys.empty() && std::ranges::all_of(values_of(keys), &Bound::is_literal);
  aggregate(plan, relation, is_one_group ? std::vector<ColumnId>() : scope.ids, values,
            options.get<bool>("maintain_order"));
  for (size_t i = 0; is_one_group && i < keys.size(); ++i)
    scope.ids[i] = define(plan, relation, keys[i].value, keys[i].name);
  for (size_t i = 0; i < values.size(); ++i) {
    scope.add({named[i].name, values[i]->type}, define(plan, relation, values[i], named[i].name));
  }
  return {relation.node, std::move(scope)};
}

Relation resolve_unique(Plan& plan, std::span<Relation> inputs, const DeclaredOptions& options) {
  enum Keep : uint8_t { Any, First, Last, None };
  Relation& relation = inputs[0];
  const size_t keep = options.choice("keep");
  const bool maintain_order = options.get<bool>("maintain_order");
  std::vector<ColumnId> keys = relation.scope.ids;
  if (options.has("subset")) {
    auto subset = values_of(bind_expressions(options.list<ExprPtr>("subset"), relation.scope));
    make_elementwise(plan, relation, subset);
    keys = define_all(plan, relation, subset);
  }
  if (keys.empty()) return std::move(relation);

  const std::unordered_set<ColumnId> key_set(keys.begin(), keys.end());
  std::vector<size_t> picked;
  std::vector<BoundPtr> values;
  for (size_t i = 0; i < relation.scope.ids.size(); ++i) {
    if (key_set.contains(relation.scope.ids[i]) &&
        !has_distinct_equals(relation.scope.schema[i].type)) {
      continue;
    }
    picked.push_back(i);
    values.push_back(bind_call(keep == Last ? "last" : "first", {relation.scope.column(i)}));
  }
  const bool orders_by_last = keep == Last && maintain_order;
  if (orders_by_last) {
    const ColumnId order = plan.add_column({"row order", UInt64});
    extend(plan, relation, RowOrder{order});
    values.push_back(bind_call("max", {plan.column(order)}));
  } else if (keep == None) {
    values.push_back(bind_call("eq", {bind_call("len", {}), bound_literal(1U)}));
  }
  aggregate(plan, relation, keys, values, maintain_order && !orders_by_last);
  for (size_t i = 0; i < picked.size(); ++i) relation.scope.ids[picked[i]] = values[i]->column;
  if (orders_by_last) extend(plan, relation, Sort{{values.back()->column}, {SortOrder{}}});
  if (keep == None) extend(plan, relation, Filter{{values.back()}});
  return std::move(relation);
}

const StepFamily kSteps{{"group_by",
                         resolve_group_by,
                         {expressions("keys"), expressions("exprs"), {"maintain_order", false}}},
                        {"unique",
                         resolve_unique,
                         {expressions("subset"),
                          one_of("keep", {"any", "first", "last", "none"}),
                          {"maintain_order", false}}}};

}  // namespace
}  // namespace frazil
