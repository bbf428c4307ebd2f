// Moves each predicate as far down as it may go, into a scan at best. It passes a computed column
// by taking in its definition, and enters a shared plan as far as all of that plan's readers agree.
//
// A predicate that can fail never comes to see more rows than it did where it was written. If it
// can only overflow, a copy that lets such rows through goes on in its place.
#include "frazil/optimizer/filters_in_join.h"
#include "frazil/optimizer/optimizer.h"
#include "frazil/plan/predicates.h"

namespace frazil {
namespace {

// A predicate takes in no more definitions once it has this many parts, or while more than this
// many travel together. Both keep a long chain of steps from taking quadratic time.
constexpr size_t kMaxPredicateParts = 48;
constexpr size_t kMaxPredicatesToRewrite = 32;
constexpr size_t kMaxReaders = 32;

size_t count_parts(const BoundPtr& value) {
  size_t parts = 0;
  for_each_node({&value, 1}, [&](const BoundPtr&) { return ++parts <= kMaxPredicateParts; });
  return parts;
}

// Whether computing it a second time, for the rows that pass, costs next to nothing. One that can
// fail stays, as it would come to see the rows that later predicates drop.
bool is_cheap(const BoundPtr& value) {
  bool has_costly_part = value->has_callback || value->fallible;
  for_each_node({&value, 1}, [&](const BoundPtr& node) {
    has_costly_part = has_costly_part || node->type.storage() >= Storage::View;
    return !has_costly_part;
  });
  return value->arguments.empty() || !has_costly_part;
}

bool is_outer_join(const Node* node) {
  const auto* join = node->as<Join>();
  return join != nullptr && (join->kind == JoinKind::Left || join->keeps_unmatched_right());
}

class FilterPusher {
 public:
  explicit FilterPusher(Plan& plan) : plan_(plan), origins_(plan), readers_(plan.shared_count()) {}

  void run() {
    push_into(plan_.root, {});
    for (size_t number = readers_.size(); number-- > 0;)
      push_into(plan_.shared(number).root, implied_by_readers(readers_[number]));
  }

 private:
  // For each scan of a shared plan, its filters over that plan's columns.
  using Readers = std::vector<std::vector<BoundPtr>>;

  void push_into(Node*& root, MovingPredicates given) {
    origins_.index(root);
    has_outer_joins_ = std::ranges::any_of(nodes_of(*root), is_outer_join);
    pending_.emplace_back(&root, std::move(given));
    while (!pending_.empty()) {
      auto [place, predicates] = std::move(pending_.back());
      pending_.pop_back();
      visit(*place, std::move(predicates));
    }
  }

  // One predicate for each column that every reader tests, since each may then go its own way.
  static MovingPredicates implied_by_readers(const Readers& readers) {
    MovingPredicates implied;
    if (readers.empty() || readers.size() > kMaxReaders) return implied;
    for (const ColumnId id : columns_of(readers[0])) {
      const BoundPtr test = implied_by_branches(
          readers, [&](const BoundPtr& term) { return columns_of(term) == std::vector{id}; });
      if (test) implied.emplace_back(test);
    }
    return implied;
  }

  void visit(Node*& place, MovingPredicates predicates) {
    for (; place->as<Filter>() != nullptr; place = place->inputs[0]) {
      const std::vector<BoundPtr>& own = place->as<Filter>()->predicates;
      for (size_t i = own.size(); i-- > 0;) {
        const std::vector<BoundPtr> terms = conjuncts_of(own[i]);
        for (size_t term = terms.size(); term-- > 0;) predicates.emplace_front(terms[term]);
      }
    }
    Node& node = *place;
    if (auto* scan = node.as<Scan>()) {
      visit_scan(*scan, predicates);
    } else if (node.as<Join>() != nullptr) {
      auto below =
          place_filters_in_join(plan_, origins_, place, std::move(predicates), has_outer_joins_);
      for (size_t side = 0; side < 2; ++side)
        pending_.emplace_back(&node.inputs[side], std::move(below[side]));
    } else if (const auto* stack = node.as<Union>()) {
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        MovingPredicates& own = pending_.emplace_back(&node.inputs[i], MovingPredicates()).second;
        for (const MovingPredicate& predicate : predicates)
          own.push_back(predicate.renamed(stack->ids, stack->sources[i]));
      }
    } else {
      hold_back(place, predicates);
      pending_.emplace_back(node.inputs.data(), std::move(predicates));
      for (Node*& input : std::span(node.inputs).subspan(1))
        pending_.emplace_back(&input, MovingPredicates());
    }
  }

  void visit_scan(Scan& scan, const MovingPredicates& predicates) {
    for (const MovingPredicate& predicate : predicates) {
      if (!predicate.is_hint && !is_literal_true(*predicate.test))
        scan.filters.push_back(predicate.test);
    }
    if (scan.shared == nullptr) return;
    const ColumnMap ids = scan.sources();
    std::vector<BoundPtr>& own = readers_[scan.shared->number].emplace_back();
    for (const BoundPtr& filter : scan.filters) own.push_back(rename_columns(filter, ids));
  }

  // The predicate with the Compute's columns replaced by their definitions, if those are cheap.
  std::optional<MovingPredicate> below_compute(const Node& node, MovingPredicate predicate,
                                               bool may_rewrite) const {
    const auto is_defined_here = [&](ColumnId id) { return origins_.definer(id) == &node; };
    while (std::ranges::any_of(predicate.columns, is_defined_here)) {
      const ColumnId id = *std::ranges::find_if(predicate.columns, is_defined_here);
      const BoundPtr& value = node.as<Compute>()->value_of(id);
      if (!may_rewrite || !is_cheap(value) || predicate.test->has_callback) return std::nullopt;
      BoundPtr test = replace_nodes(predicate.test, [&](const BoundPtr& part) {
        return part->is_column() && part->column == id ? value : nullptr;
      });
      if (value->is_literal()) test = fold_literals(test);
      if (!value->arguments.empty() && count_parts(test) > kMaxPredicateParts) return std::nullopt;
      predicate = MovingPredicate(std::move(test), predicate.is_hint);
    }
    return predicate;
  }

  // The form that the predicate has below the node, if it may go there.
  std::optional<MovingPredicate> below(const Node& node, const MovingPredicate& predicate,
                                       bool may_rewrite) const {
    if (node.as<Compute>() != nullptr) return below_compute(node, predicate, may_rewrite);
    bool passes = false;
    if (node.as<CheckOrder>() != nullptr || node.as<AsOfJoin>() != nullptr) {
      passes = origins_.are_within(predicate.columns, *node.inputs[0]);
    } else if (node.as<Explode>() != nullptr) {
      passes =
          predicate.may_see_more_rows() && origins_.are_within(predicate.columns, *node.inputs[0]);
    } else if (const auto* sort = node.as<Sort>()) {
      passes = sort->limit == SIZE_MAX;
    } else if (const auto* aggregate = node.as<Aggregate>()) {
      passes = !aggregate->keys.empty() && predicate.follows_keys(plan_, aggregate->keys);
    } else if (const auto* window = node.as<Window>()) {
      passes = !window->keys.empty() && predicate.follows_keys(plan_, window->keys);
    }
    return passes ? std::optional(predicate) : std::nullopt;
  }

  // Leaves in `predicates` those that go on below the node.
  void hold_back(Node*& place, MovingPredicates& predicates) {
    const Node& node = *place;
    const auto is_untouched = [&](const MovingPredicate& predicate) {
      return std::ranges::none_of(predicate.columns,
                                  [&](ColumnId id) { return origins_.definer(id) == &node; });
    };
    if (node.as<Compute>() != nullptr && std::ranges::all_of(predicates, is_untouched)) return;
    const bool may_rewrite = predicates.size() <= kMaxPredicatesToRewrite;
    Filter held;
    MovingPredicates going_on;
    for (const MovingPredicate& predicate : predicates) {
      std::optional<MovingPredicate> moved = below(node, predicate, may_rewrite);
      if (moved && (held.predicates.empty() || moved->may_see_more_rows())) {
        if (!is_literal_true(*moved->test)) going_on.push_back(*std::move(moved));
        continue;
      }
      if (!predicate.is_hint) held.predicates.push_back(predicate.test);
      std::optional<MovingPredicate> copy = predicate.stand_in();
      if (copy) copy = below(node, *copy, may_rewrite);
      if (copy) going_on.push_back(*std::move(copy));
    }
    predicates = std::move(going_on);
    if (!held.predicates.empty()) wrap(plan_, place, std::move(held));
  }

  Plan& plan_;
  ColumnOrigins origins_;
  bool has_outer_joins_ = false;
  std::vector<Readers> readers_;
  std::vector<std::pair<Node**, MovingPredicates>> pending_;
};

}  // namespace

void push_filters(Plan& plan) { FilterPusher(plan).run(); }

}  // namespace frazil
