// An earlier sort only breaks the ties of a later one.
//
//   TOP 5 BY [a]
//     SORT BY [b]     ->     TOP 5 BY [a, b]
#include "frazil/optimizer/optimizer.h"

namespace frazil {
namespace {

constexpr size_t kMaxMergedKeys = 32;

bool merge_next_sort(Node& node) {
  Node** below = node.inputs.data();
  while ((*below)->as<Compute>() != nullptr || (*below)->as<Filter>() != nullptr) {
    below = (*below)->inputs.data();
  }
  Sort& later = *node.as<Sort>();
  const auto* earlier = (*below)->as<Sort>();
  if (earlier == nullptr || earlier->limit != SIZE_MAX || later.keys.size() > kMaxMergedKeys) {
    return false;
  }
  for (size_t i = 0; i < earlier->keys.size(); ++i) {
    if (std::ranges::count(later.keys, earlier->keys[i]) > 0) continue;
    later.keys.push_back(earlier->keys[i]);
    later.orders.push_back(earlier->orders[i]);
  }
  *below = (*below)->inputs[0];
  return true;
}

}  // namespace

void merge_sorts(Plan& plan) {
  std::vector<Node*> pending;
  for (Node** root : plan.trees()) pending.push_back(*root);
  while (!pending.empty()) {
    Node& node = *pending.back();
    if (node.as<Sort>() != nullptr && merge_next_sort(node)) continue;
    pending.pop_back();
    pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
  }
}

}  // namespace frazil
