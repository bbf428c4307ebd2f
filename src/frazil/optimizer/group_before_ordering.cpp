// Groups that come in order of first appearance need only know their first rows, so reordered joins
// below them need not put all rows back in order.
//
//   AGGREGATE [n = len(), first row = row order.min()]       AGGREGATE [n = len(),
//     NOTE ROW ORDER                                     ->             first row = earliest(a, b)]
//       SORT BY [a, b]                                         INNER JOIN
//         INNER JOIN
#include "frazil/optimizer/optimizer.h"
#include "frazil/optimizer/origins.h"

namespace frazil {
namespace {

void skip_sort(Plan& plan, Node& node, const ColumnOrigins& origins) {
  std::vector<Definition>& definitions = node.as<Aggregate>()->definitions;
  const auto* order = node.inputs[0]->as<RowOrder>();
  if (order == nullptr || definitions.empty() ||
      definitions.back().id != node.as<Aggregate>()->first_row ||
      std::ranges::any_of(definitions, &Bound::reads_order, &Definition::value)) {
    return;
  }
  Node** below = node.inputs[0]->inputs.data();
  while ((*below)->as<Compute>() != nullptr || (*below)->as<Filter>() != nullptr)
    below = (*below)->inputs.data();
  const auto* sort = (*below)->as<Sort>();
  if (sort == nullptr || sort->limit != SIZE_MAX) return;
  std::vector<BoundPtr> positions;
  for (size_t i = 0; i < sort->keys.size(); ++i) {
    if (origins.definer(sort->keys[i])->as<RowOrder>() == nullptr || sort->orders[i].descending)
      return;
    positions.push_back(plan.column(sort->keys[i]));
  }
  *below = (*below)->inputs[0];
  definitions.back().value = bind_call("earliest", positions);
  plan.set_type(definitions.back().id, definitions.back().value->type);
}

}  // namespace

void group_before_ordering(Plan& plan) {
  ColumnOrigins origins(plan);
  for (Node** root : plan.trees()) {
    origins.index(*root);
    std::vector<Node*> aggregates;
    for (Node** place : top_down(*root)) {
      if ((*place)->as<Aggregate>() != nullptr) aggregates.push_back(*place);
    }
    for (Node* node : aggregates) skip_sort(plan, *node, origins);
  }
}

}  // namespace frazil
