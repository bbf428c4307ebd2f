#include "frazil/plan/subtree.h"

#include <set>

namespace frazil {

std::vector<ColumnId> visible_columns(const Node& root) {
  std::vector<ColumnId> ids;
  for (std::vector<const Node*> pending{&root}; !pending.empty();) {
    const Node& node = *pending.back();
    pending.pop_back();
    node.for_each_defined([&](ColumnId id) { ids.push_back(id); });
    const auto* join = node.as<Join>();
    if (const auto* groups = node.as<Aggregate>()) {
      ids.insert(ids.end(), groups->keys.begin(), groups->keys.end());
    } else if (join != nullptr && join->tests_existence()) {
      pending.push_back(node.inputs[0]);
    } else if (node.as<Union>() == nullptr && node.as<Recursion>() == nullptr &&
               node.as<WholeColumns>() == nullptr) {
      pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
    }
  }
  return ids;
}

std::vector<ColumnId> free_columns(const Node& root) {
  const std::vector<const Node*> nodes = nodes_of(root);
  ColumnSet defined;
  for (const Node* node : nodes) node->for_each_defined([&](ColumnId id) { defined.insert(id); });
  std::set<ColumnId> free;
  for (const Node* node : nodes) {
    node->for_each_read([&](ColumnId id) {
      if (!defined.contains(id)) free.insert(id);
    });
  }
  return {free.begin(), free.end()};
}

bool is_dependent(const Node& root) {
  ColumnSet loops;
  for (const Node* node : nodes_of(root)) {
    if (const auto* recursion = node->as<Recursion>()) loops.insert(recursion->number);
    const auto* scan = node->as<Scan>();
    if (scan != nullptr && scan->round_of && !loops.contains(*scan->round_of)) return true;
  }
  return !free_columns(root).empty();
}

Node* clone_tree(Plan& plan, const Node& root, ColumnMap& ids) {
  Node* copy = plan.add({});
  *copy = root;
  std::vector<Node*> nodes{copy};
  for (size_t i = 0; i < nodes.size(); ++i) {
    nodes[i]->for_each_defined([&](ColumnId id) { ids[id] = plan.add_column(plan.field(id)); });
    for (Node*& input : nodes[i]->inputs) {
      nodes.push_back(plan.add({}));
      *nodes.back() = *input;
      input = nodes.back();
    }
  }
  for (Node* node : nodes) node->rename_columns(ids);
  return copy;
}

}  // namespace frazil
