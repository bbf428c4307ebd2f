// Works down from the result, asking of each node only as much order as is read above it.
//
// Groups in order of first appearance:
//   AGGREGATE [n = len()] BY [k]   ->   SORT BY [first row]
//                                         AGGREGATE [n = len(), first row = row order.min()] BY [k]
//                                           NOTE ROW ORDER
#include "frazil/context/settings.h"
#include "frazil/optimizer/optimizer.h"
#include "frazil/optimizer/origins.h"

namespace frazil {
namespace {

enum class Order : uint8_t {
  Any,
  Promised,  // The order that was promised, where there is one.
  Fixed,     // Values depend on it, so even an order that is left open must not vary.
};

class OrderSettler {
 public:
  OrderSettler(Plan& plan, bool rewrite)
      : plan_(plan), rewrite_(rewrite), shared_(plan.shared_count(), Order::Any) {}

  void run() {
    settle_tree(plan_.root, settings().maintain_order ? Order::Fixed : Order::Promised);
    for (size_t number = shared_.size(); number-- > 0;) {
      settle_tree(plan_.shared(number).root, shared_[number]);
    }
  }

 private:
  void settle_tree(Node*& root, Order wanted) {
    pending_.emplace_back(&root, wanted);
    while (!pending_.empty()) {
      const auto [place, order] = pending_.back();
      pending_.pop_back();
      settle(*place, order);
    }
  }

  void settle(Node*& place, Order order) {
    Node& node = *place;
    if (const auto* scan = node.as<Scan>(); scan != nullptr && scan->shared != nullptr) {
      shared_[scan->shared->number] = std::max(shared_[scan->shared->number], order);
    } else if (node.as<Join>() != nullptr) {
      settle_join(node, order);
    } else if (node.as<Aggregate>() != nullptr) {
      settle_aggregate(place, order);
    } else if (node.as<Sort>() != nullptr) {
      settle_sort(place, order);
    } else {
      if (node.reads_order()) order = Order::Fixed;
      for (Node*& input : node.inputs) pending_.emplace_back(&input, order);
    }
  }

  void settle_join(Node& node, Order order) {
    Join& join = *node.as<Join>();
    join.keeps_order = order == Order::Fixed || (order == Order::Promised && join.keeps_order);
    if (!join.keeps_order) order = Order::Any;
    const bool has_one_match =
        !join.keeps_unmatched_right() && (join.tests_existence() || join.kind == JoinKind::Single ||
                                          is_unique_on(node.inputs[1], join.right_keys));
    pending_.emplace_back(node.inputs.data(), order);
    pending_.emplace_back(&node.inputs[1], has_one_match ? Order::Any : order);
    // A side that was asked for gives way, as only the probing side's order comes for free.
    if (join.keeps_order && !join.tests_existence()) join.builds_left = false;
  }

  void settle_aggregate(Node*& place, Order order) {
    Node& node = *place;
    Aggregate& aggregate = *node.as<Aggregate>();
    const bool is_ordered =
        !aggregate.keys.empty() &&
        (order == Order::Fixed || (order == Order::Promised && aggregate.maintain_order));
    const Order below = node.reads_order() ? Order::Fixed : is_ordered ? order : Order::Any;
    if (!is_ordered) {
      pending_.emplace_back(node.inputs.data(), below);
      return;
    }
    const ColumnId position = note_row_order(plan_, node.inputs[0]);
    pending_.emplace_back(node.inputs[0]->inputs.data(), below);
    const ColumnId first = plan_.add_column({"first row", UInt64});
    aggregate.definitions.push_back({first, bind_call("min", {plan_.column(position)})});
    aggregate.first_row = first;
    wrap(plan_, place, Sort{{first}, {SortOrder{}}});
  }

  void settle_sort(Node*& place, Order order) {
    Node& node = *place;
    const Sort& sort = *node.as<Sort>();
    if (rewrite_ && order == Order::Any && sort.limit == SIZE_MAX) {
      place = node.inputs[0];
      pending_.emplace_back(&place, order);
      return;
    }
    if (node.reads_order()) order = Order::Fixed;
    if (sort.breaks_all_ties || is_unique_on(node.inputs[0], sort.keys)) order = Order::Any;
    pending_.emplace_back(node.inputs.data(), order);
  }

  Plan& plan_;
  bool rewrite_;
  std::vector<Order> shared_;
  std::vector<std::pair<Node**, Order>> pending_;
};

}  // namespace

void settle_order(Plan& plan, bool rewrite) { OrderSettler(plan, rewrite).run(); }

}  // namespace frazil
