#include "frazil/optimizer/origins.h"

namespace frazil {

void ColumnOrigins::index(Node*& root) {
  origins_.resize(plan_.column_count());
  const std::vector<Node**> places = top_down(root);
  for (size_t number = places.size(); number-- > 0;) {
    Node& node = **places[number];
    node.first_number = number;
    node.last_number = node.inputs.empty() ? number : node.inputs.back()->last_number;
    node.for_each_defined([&](ColumnId id) { origins_[id] = {&node, number}; });
  }
}

void ColumnOrigins::note_definition(ColumnId id, Node& node) {
  origins_.resize(plan_.column_count());
  origins_[id] = {&node, node.first_number};
}

void wrap(Plan& plan, Node*& place, Node::Operation operation) {
  const Node& input = *place;
  place = plan.add(std::move(operation), {place});
  place->estimated_rows = input.estimated_rows;
  place->first_number = input.first_number;
  place->last_number = input.last_number;
}

ColumnId note_row_order(Plan& plan, Node*& place) {
  const ColumnId id = plan.add_column({"row order", UInt64});
  wrap(plan, place, RowOrder{id});
  return id;
}

}  // namespace frazil
