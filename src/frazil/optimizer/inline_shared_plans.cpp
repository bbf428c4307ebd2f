// Puts a shared plan that only one scan reads in that scan's place, and drops those that none
// reads. SQL shares every named table and CTE, since it cannot tell beforehand how often each is
// read.
#include "frazil/optimizer/optimizer.h"

namespace frazil {
namespace {

// A shared plan that a recursion's step reads is read again in each round.
void note_readers(Node*& root, std::vector<std::vector<Node**>>& readers) {
  std::vector<std::pair<Node**, bool>> pending{{&root, false}};
  while (!pending.empty()) {
    const auto [place, repeats] = pending.back();
    pending.pop_back();
    Node& node = **place;
    if (const auto* scan = node.as<Scan>(); scan != nullptr && scan->shared != nullptr) {
      auto& own = readers[scan->shared->number];
      own.insert(own.end(), repeats ? 2 : 1, place);
    }
    for (size_t i = 0; i < node.inputs.size(); ++i)
      pending.emplace_back(&node.inputs[i], repeats || (i == 1 && node.as<Recursion>() != nullptr));
  }
}

}  // namespace

void inline_shared_plans(Plan& plan) {
  std::vector<std::vector<Node**>> readers(plan.shared_count());
  note_readers(plan.root, readers);
  // A shared plan is read only by later ones, so its readers are all known when its turn comes.
  for (size_t number = readers.size(); number-- > 0;) {
    SharedPlan& shared = plan.shared(number);
    if (readers[number].size() > 1 || (shared.is_required && !readers[number].empty())) {
      note_readers(shared.root, readers);
      continue;
    }
    Node* tree = std::exchange(shared.root, nullptr);
    if (readers[number].empty()) continue;
    Node*& place = *readers[number][0];
    ColumnMap ids;
    for (const Scan::Read& read : place->as<Scan>()->columns)
      ids[static_cast<ColumnId>(read.source)] = read.id;
    std::vector<BoundPtr> filters = place->as<Scan>()->filters;
    place = filters.empty() ? tree : plan.add(Filter{std::move(filters)}, {tree});
    for (Node** inner : top_down(tree)) (*inner)->rename_columns(ids);
    note_readers(place, readers);
  }
  plan.drop_empty_shared_plans();
}

}  // namespace frazil
