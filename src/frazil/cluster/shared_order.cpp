// Gives the rows of all tasks one numbering, which a task that runs again repeats exactly. So it
// must not depend on runtime filters, which a scan is free to leave out.
#include <unordered_set>

#include "frazil/cluster/row_places.h"
#include "frazil/cluster/stages.h"

namespace frazil {
namespace {

bool keeps_or_drops_rows(const Node& node) {
  return node.as<Filter>() != nullptr || node.as<Compute>() != nullptr;
}

// Those from joins above the tree change its rows; the others do not.
void drop_outer_filters(const StagedPlan& staged, Node* root) {
  std::unordered_set<RuntimeFilterId> inner;
  for (std::vector<Node*> pending{root}; !pending.empty();) {
    Node& node = *pending.back();
    pending.pop_back();
    if (const auto* join = node.as<Join>()) {
      for (const auto& filter : join->runtime_filters) {
        if (filter) inner.insert(*filter);
      }
    } else if (auto* scan = node.as<Scan>()) {
      std::erase_if(scan->key_filters,
                    [&](const Scan::KeyFilter& test) { return !inner.contains(test.filter); });
    }
    if (const auto* inlet = staged.role_of<task_role::Inlet>(&node)) {
      if (!inlet->stage->is_shared) pending.push_back(inlet->stage->root);
    }
    pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
  }
}

}  // namespace

void share_row_order(StagedPlan& staged, Node*& place) {
  const ColumnId id = place->as<RowOrder>()->id;
  std::vector<Node*> chain{place->inputs[0]};
  while (keeps_or_drops_rows(*chain.back())) chain.push_back(chain.back()->inputs[0]);
  if (staged.role_of<task_role::Morsels>(chain.back()) == nullptr) {
    drop_outer_filters(staged, place);
    staged.roles[place] = task_role::Numbered{};
    return;
  }
  Scan& scan = *chain.back()->as<Scan>();
  scan.columns.push_back({id, scan.dataset->schema().size()});
  scan.dataset = with_row_places(scan.dataset);
  for (Node* node : chain) node->outputs.insert(std::ranges::upper_bound(node->outputs, id), id);
  chain[0]->outputs = place->outputs;
  place = chain[0];
}

}  // namespace frazil
