// Works down from the result, asking each node only for the columns that are read above it.
#include <unordered_set>

#include "frazil/optimizer/optimizer.h"
#include "frazil/optimizer/origins.h"

namespace frazil {
namespace {

using Ids = std::vector<ColumnId>;

void append(Ids& ids, std::span<const ColumnId> more) {
  ids.insert(ids.end(), more.begin(), more.end());
}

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
      } else {
        std::visit([&, &ids = outputs](auto& operation) { ask_inputs(node, operation, ids); },
                   node.operation);
      }
    }
  }

  // Whether the node only adds columns, and none of them is wanted.
  bool is_idle(const Node& node) const {
    const auto* join = node.as<Join>();
    const bool only_adds = node.as<Compute>() != nullptr || node.as<Window>() != nullptr ||
                           node.as<RowIndex>() != nullptr || node.as<RowOrder>() != nullptr ||
                           (join != nullptr && join->kind == JoinKind::Left &&
                            is_unique_on(node.inputs[1], join->right_keys));
    return only_adds && origins_.are_within(node.outputs, *node.inputs[0]);
  }

  static bool is_output(const Node& node, ColumnId id) {
    return std::ranges::binary_search(node.outputs, id);
  }

  // Each input is asked for those of `wanted` that it provides.
  void ask(Node& node, const Ids& wanted) {
    for (Node*& input : node.inputs) {
      Ids& own = pending_.emplace_back(&input, Ids()).second;
      std::ranges::copy_if(wanted, std::back_inserter(own),
                           [&](ColumnId id) { return origins_.is_within(id, *input); });
    }
  }

  template <typename Operation>
  void ask_inputs(Node& node, Operation& operation, Ids& wanted) {
    if constexpr (requires { operation.keys; }) append(wanted, operation.keys);
    if constexpr (requires { operation.column; }) wanted.push_back(operation.column);
    if constexpr (requires { operation.left_keys; }) {
      append(wanted, operation.left_keys);
      append(wanted, operation.right_keys);
    }
    if constexpr (requires { operation.predicates; }) {
      append(wanted, columns_of(operation.predicates));
    }
    if constexpr (requires { operation.definitions; }) {
      // Every column of a Select has a say in its height.
      if (node.as<Select>() == nullptr) {
        std::erase_if(operation.definitions, [&](const Definition& definition) {
          return !is_output(node, definition.id);
        });
      }
      append(wanted, columns_of(values_of(operation.definitions)));
    }
    ask(node, wanted);
  }

  void ask_inputs(Node& node, Compute& compute, Ids& wanted) {
    std::unordered_set<ColumnId> live(wanted.begin(), wanted.end());
    for (size_t i = compute.definitions.size(); i-- > 0;) {
      if (!live.contains(compute.definitions[i].id)) continue;
      for (const ColumnId id : columns_of(compute.definitions[i].value)) {
        if (live.insert(id).second) wanted.push_back(id);
      }
    }
    std::erase_if(compute.definitions,
                  [&](const Definition& definition) { return !live.contains(definition.id); });
    ask(node, wanted);
  }

  void ask_inputs(Node& node, Union& stack, Ids& /*wanted*/) {
    for (size_t input = 0; input < node.inputs.size(); ++input) {
      Ids kept;
      for (size_t i = 0; i < stack.ids.size(); ++i) {
        if (is_output(node, stack.ids[i])) kept.push_back(stack.sources[input][i]);
      }
      stack.sources[input] = kept;
      pending_.emplace_back(&node.inputs[input], std::move(kept));
    }
    std::erase_if(stack.ids, [&](ColumnId id) { return !is_output(node, id); });
  }

  void ask_inputs(Node& /*node*/, Scan& scan, Ids& wanted) {
    append(wanted, columns_of(scan.filters));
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
