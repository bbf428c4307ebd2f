// Works down from the result, asking each node only for the columns that are read above it.
#include <unordered_set>

#include "frazil/optimizer/optimizer.h"
#include "frazil/optimizer/origins.h"

namespace frazil {
namespace {

using Ids = std::vector<ColumnId>;

void normalise(Ids& ids) {
  if (!std::ranges::is_sorted(ids)) std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

class ColumnPruner {
 public:
  explicit ColumnPruner(Plan& plan) : plan_(plan), origins_(plan), shared_(plan.shared_count()) {}

  void run() {
    prune_tree(plan_.root, plan_.result.ids);
    for (size_t number = shared_.size(); number-- > 0;) {
      prune_tree(plan_.shared(number).root, std::move(shared_[number]));
    }
  }

 private:
  void prune_tree(Node*& root, Ids wanted) {
    origins_.index(root);
    pending_.emplace_back(&root, std::move(wanted));
    while (!pending_.empty()) {
      auto [place, outputs] = std::move(pending_.back());
      pending_.pop_back();
      Node& node = **place;
      normalise(outputs);
      node.outputs = outputs;
      if (is_idle(node)) {
        *place = node.inputs[0];
        pending_.emplace_back(place, std::move(outputs));
        continue;
      }
      drop_unread_definitions(node);
      node.for_each_read([&ids = outputs](ColumnId id) { ids.push_back(id); });
      if (auto* scan = node.as<Scan>()) {
        prune_scan(*scan, std::move(outputs));
      } else {
        ask(node, outputs);
      }
    }
  }

  // Whether the node only adds columns, and none of them is wanted.
  bool is_idle(const Node& node) const {
    const auto* join = node.as<Join>();
    const bool only_adds = node.as<Compute>() != nullptr || node.as<Window>() != nullptr ||
                           node.as<RowIndex>() != nullptr || node.as<RowOrder>() != nullptr ||
                           (join != nullptr && join->kind == JoinKind::Mark) ||
                           (join != nullptr && join->kind == JoinKind::Left &&
                            is_unique_on(node.inputs[1], join->right_keys));
    return only_adds && origins_.are_within(node.outputs, *node.inputs[0]);
  }

  static bool is_output(const Node& node, ColumnId id) {
    return std::ranges::binary_search(node.outputs, id);
  }

  // Each input is asked for those of `wanted` that it provides.
  void ask(Node& node, const Ids& wanted) {
    // Looking up each column's input would take the square of a union's many inputs.
    if (const auto* stack = node.as<Union>()) {
      for (size_t i = 0; i < node.inputs.size(); ++i)
        pending_.emplace_back(&node.inputs[i], stack->sources[i]);
      return;
    }
    for (Node*& input : node.inputs) {
      Ids& own = pending_.emplace_back(&input, Ids()).second;
      std::ranges::copy_if(wanted, std::back_inserter(own),
                           [&](ColumnId id) { return origins_.is_within(id, *input); });
    }
  }

  static void drop_unread_definitions(Node& node) {
    if (auto* compute = node.as<Compute>()) return prune_compute(node, *compute);
    if (auto* stack = node.as<Union>()) return prune_union(node, *stack);
    // Every column of a WholeColumns has a say in its height.
    if (node.definitions() == nullptr || node.as<WholeColumns>() != nullptr) return;
    std::erase_if(*node.definitions(),
                  [&](const Definition& definition) { return !is_output(node, definition.id); });
  }

  // A definition may be there only for a later one.
  static void prune_compute(const Node& node, Compute& compute) {
    std::unordered_set<ColumnId> live(node.outputs.begin(), node.outputs.end());
    for (size_t i = compute.definitions.size(); i-- > 0;) {
      if (!live.contains(compute.definitions[i].id)) continue;
      for (const ColumnId id : columns_of(compute.definitions[i].value)) live.insert(id);
    }
    std::erase_if(compute.definitions,
                  [&](const Definition& definition) { return !live.contains(definition.id); });
  }

  // Its columns also come into the order of the node's outputs, in which its inputs will give them.
  static void prune_union(const Node& node, Union& stack) {
    std::vector<size_t> kept;
    for (size_t i = 0; i < stack.ids.size(); ++i) {
      if (is_output(node, stack.ids[i])) kept.push_back(i);
    }
    std::ranges::sort(kept, {}, [&](size_t i) { return stack.ids[i]; });
    const auto pick = [&](Ids& ids) {
      Ids picked;
      for (const size_t i : kept) picked.push_back(ids[i]);
      ids = std::move(picked);
    };
    std::ranges::for_each(stack.sources, pick);
    pick(stack.ids);
  }

  void prune_scan(Scan& scan, Ids wanted) {
    normalise(wanted);
    std::erase_if(scan.columns, [&](const Scan::Read& read) {
      return !std::ranges::binary_search(wanted, read.id);
    });
    if (scan.shared == nullptr) return;
    for (const Scan::Read& read : scan.columns) {
      shared_[scan.shared->number].push_back(static_cast<ColumnId>(read.source));
    }
  }

  Plan& plan_;
  ColumnOrigins origins_;
  std::vector<Ids> shared_;
  std::vector<std::pair<Node**, Ids>> pending_;
};

}  // namespace

void prune_columns(Plan& plan) { ColumnPruner(plan).run(); }

}  // namespace frazil
