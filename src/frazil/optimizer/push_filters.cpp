// Moves each predicate as far down as it may go, into a scan at best.
//
//   FILTER [a > 1, b == c]             INNER JOIN ON [b = c]
//     CROSS JOIN                  ->     SCAN [a, b] WHERE [a > 1]
//       SCAN [a, b]                      SCAN [c]
//       SCAN [c]
//
// A predicate that can fail never comes to see more rows than it did where it was written. If it
// can only overflow, a copy that lets such rows through goes on in its place.
#include "frazil/expr/overflow.h"
#include "frazil/optimizer/optimizer.h"
#include "frazil/optimizer/origins.h"

namespace frazil {
namespace {

// Looking into an "or" costs the square of this.
constexpr size_t kMaxBranches = 32;

struct Predicate {
  explicit Predicate(BoundPtr predicate) : test(std::move(predicate)), columns(columns_of(test)) {}

  bool may_see_more_rows() const { return !test->fallible && !test->has_callback; }
  // What may take its place among more rows, if it must stay where it is.
  std::optional<Predicate> stand_in() const {
    const BoundPtr copy = test->fallible ? letting_overflow_pass(test) : nullptr;
    return copy ? std::optional(Predicate(copy)) : std::nullopt;
  }
  bool reads_only(std::span<const ColumnId> ids) const {
    return std::ranges::all_of(columns,
                               [&](ColumnId id) { return std::ranges::count(ids, id) > 0; });
  }

  BoundPtr test;
  std::vector<ColumnId> columns;
};

using Predicates = std::deque<Predicate>;

BoundPtr chained(const std::string& function, std::span<const BoundPtr> operands) {
  BoundPtr chain = operands[0];
  for (const BoundPtr& operand : operands.subspan(1)) chain = bind_call(function, {chain, operand});
  return chain;
}

Predicate renamed(const Predicate& predicate, std::span<const ColumnId> from,
                  std::span<const ColumnId> to) {
  ColumnMap ids;
  for (const ColumnId id : predicate.columns)
    ids[id] = to[std::ranges::find(from, id) - from.begin()];
  return Predicate(rename_columns(predicate.test, ids));
}

bool rejects_nulls_of(const Bound& test, const std::function<bool(ColumnId)>& is_wanted) {
  return (test.comparator() || test.is_call(FunctionId::IsNotNull)) &&
         std::ranges::any_of(test.arguments, [&](const BoundPtr& argument) {
           return argument->is_column() && is_wanted(argument->column);
         });
}

class FilterPusher {
 public:
  explicit FilterPusher(Plan& plan) : plan_(plan), origins_(plan) {}

  void run(Node*& root) {
    origins_.index(root);
    pending_.emplace_back(&root, Predicates());
    while (!pending_.empty()) {
      auto [place, predicates] = std::move(pending_.back());
      pending_.pop_back();
      visit(*place, std::move(predicates));
    }
  }

 private:
  void visit(Node*& place, Predicates predicates) {
    for (; place->as<Filter>() != nullptr; place = place->inputs[0]) {
      const std::vector<BoundPtr>& own = place->as<Filter>()->predicates;
      for (size_t i = own.size(); i-- > 0;) predicates.emplace_front(own[i]);
    }
    Node& node = *place;
    if (auto* scan = node.as<Scan>()) {
      for (const Predicate& predicate : predicates) scan->filters.push_back(predicate.test);
    } else if (node.as<Join>() != nullptr) {
      visit_join(place, predicates);
    } else if (const auto* stack = node.as<Union>()) {
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        Predicates& own = pending_.emplace_back(&node.inputs[i], Predicates()).second;
        for (const Predicate& predicate : predicates) {
          own.push_back(renamed(predicate, stack->ids, stack->sources[i]));
        }
      }
    } else {
      hold_back(place, predicates);
      pending_.emplace_back(node.inputs.data(), std::move(predicates));
      for (Node*& input : std::span(node.inputs).subspan(1))
        pending_.emplace_back(&input, Predicates());
    }
  }

  bool passes(const Node& node, const Predicate& predicate) const {
    if (node.as<Compute>() != nullptr || node.as<CheckOrder>() != nullptr ||
        node.as<AsOfJoin>() != nullptr) {
      return origins_.are_within(predicate.columns, *node.inputs[0]);
    }
    if (node.as<Explode>() != nullptr) {
      return predicate.may_see_more_rows() &&
             origins_.are_within(predicate.columns, *node.inputs[0]);
    }
    if (const auto* sort = node.as<Sort>()) return sort->limit == SIZE_MAX;
    if (const auto* aggregate = node.as<Aggregate>()) {
      return keeps_groups_whole(predicate, aggregate->keys);
    }
    const auto* window = node.as<Window>();
    return window != nullptr && keeps_groups_whole(predicate, window->keys);
  }

  bool keeps_groups_whole(const Predicate& predicate, std::span<const ColumnId> keys) const {
    return !keys.empty() && follows_keys(predicate, keys);
  }

  // Whether it has one outcome for all rows that are equal on the keys.
  bool follows_keys(const Predicate& predicate, std::span<const ColumnId> keys) const {
    return predicate.reads_only(keys) && std::ranges::none_of(predicate.columns, [&](ColumnId id) {
             return has_distinct_equals(plan_.field(id).type);
           });
  }

  // Leaves in `predicates` those that go on below the node.
  void hold_back(Node*& place, Predicates& predicates) {
    const Node& node = *place;
    const auto goes_on = [&](const Predicate& predicate) { return passes(node, predicate); };
    if (std::ranges::all_of(predicates, goes_on)) return;
    Filter held;
    Predicates below;
    for (Predicate& predicate : predicates) {
      if (goes_on(predicate) && (held.predicates.empty() || predicate.may_see_more_rows())) {
        below.push_back(std::move(predicate));
        continue;
      }
      held.predicates.push_back(predicate.test);
      if (auto copy = predicate.stand_in(); copy && goes_on(*copy))
        below.push_back(*std::move(copy));
    }
    predicates = std::move(below);
    wrap(plan_, place, std::move(held));
  }

  void visit_join(Node*& place, Predicates& predicates) {
    Node& node = *place;
    Join& join = *node.as<Join>();
    const auto is_right = [&](ColumnId id) { return origins_.is_within(id, *node.inputs[1]); };
    for (const Predicate& predicate : predicates) {
      if (predicate.test->has_callback || !can_only_overflow(predicate.test)) break;
      if (join.kind == JoinKind::Left && rejects_nulls_of(*predicate.test, is_right)) {
        join.kind = JoinKind::Inner;
      }
    }
    if (join.kind == JoinKind::Inner) {
      for (size_t i = join.condition.size(); i-- > 0;) predicates.emplace_front(join.condition[i]);
      join.condition.clear();
    }
    std::array<Predicates, 2> below;
    Filter held;
    for (const Predicate& predicate : predicates) {
      if (predicate.may_see_more_rows() && place_in_join(node, predicate, below)) continue;
      held.predicates.push_back(predicate.test);
      if (const auto copy = predicate.stand_in()) place_in_join(node, *copy, below);
    }
    for (size_t side = 0; side < 2; ++side) {
      pending_.emplace_back(&node.inputs[side], std::move(below[side]));
    }
    if (!held.predicates.empty()) wrap(plan_, place, std::move(held));
  }

  // Says whether the join and what is below it now enforce the predicate in full.
  bool place_in_join(Node& node, const Predicate& predicate, std::array<Predicates, 2>& below) {
    Join& join = *node.as<Join>();
    const std::array keys = {std::span(join.left_keys), std::span(join.right_keys)};
    // A side's columns are null where the other side's unmatched rows are kept.
    const std::array may_filter = {!join.keeps_unmatched_right(),
                                   join.kind == JoinKind::Inner || join.kind == JoinKind::Right};
    for (size_t side = 0; side < 2; ++side) {
      if (!may_filter[side] || !origins_.are_within(predicate.columns, *node.inputs[side]))
        continue;
      below[side].push_back(predicate);
      if (!predicate.columns.empty() && follows_keys(predicate, keys[side])) {
        below[1 - side].push_back(renamed(predicate, keys[side], keys[1 - side]));
      }
      return true;
    }
    if (join.kind == JoinKind::Inner && add_key(node, *predicate.test)) return true;
    for (size_t side = 0; side < 2; ++side) {
      if (!may_filter[side]) continue;
      if (const BoundPtr implied = implied_for(*node.inputs[side], predicate.test)) {
        below[side].emplace_back(implied);
      }
    }
    return false;
  }

  bool add_key(Node& node, const Bound& test) const {
    Join& join = *node.as<Join>();
    if (!test.is_equality() || !std::ranges::all_of(test.arguments, &Bound::is_column) ||
        test.arguments[0]->type != test.arguments[1]->type || test.arguments[0]->type.is_nested() ||
        (join.nulls_equal && !join.left_keys.empty())) {
      return false;
    }
    const bool is_mirrored = origins_.is_within(test.arguments[0]->column, *node.inputs[1]);
    join.nulls_equal = false;
    join.left_keys.push_back(test.arguments[is_mirrored ? 1 : 0]->column);
    join.right_keys.push_back(test.arguments[is_mirrored ? 0 : 1]->column);
    return true;
  }

  // (a1 & b1) | (a2 & b2) implies a1 | a2, on the side that has the a's.
  BoundPtr implied_for(const Node& side, const BoundPtr& test) const {
    const std::vector<BoundPtr> branches = split_chain(test, FunctionId::Or);
    if (branches.size() < 2 || branches.size() > kMaxBranches) return nullptr;
    std::vector<BoundPtr> weakened;
    for (const BoundPtr& branch : branches) {
      std::vector<BoundPtr> terms = split_chain(branch, FunctionId::And);
      std::erase_if(terms, [&](const BoundPtr& term) {
        return !origins_.are_within(columns_of(term), side);
      });
      if (terms.empty()) return nullptr;
      weakened.push_back(chained("and", terms));
    }
    return chained("or", weakened);
  }

  Plan& plan_;
  ColumnOrigins origins_;
  std::vector<std::pair<Node**, Predicates>> pending_;
};

}  // namespace

void push_filters(Plan& plan) {
  FilterPusher pusher(plan);
  for (Node** root : plan.trees()) pusher.run(*root);
}

}  // namespace frazil
