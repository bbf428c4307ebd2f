#include "frazil/frontend/sql/decorrelate.h"

#include "frazil/frontend/sql/push_domain.h"
#include "frazil/frontend/sql/trees.h"
#include "frazil/plan/predicates.h"

namespace frazil::sql_frontend {
namespace {

// Moves the correlated predicates of a subquery to its top.
class PredicateLifter {
 public:
  PredicateLifter(Plan& plan, const Node& outer, const Node& subquery) : plan_(plan) {
    const std::vector<ColumnId> free = free_columns(subquery);
    if (free.empty()) return;
    const std::vector<ColumnId> provided = visible_columns(outer);
    for (const ColumnId id : free) {
      // A key of the outer query's groups may itself be free there.
      if (std::ranges::count(provided, id) > 0 &&
          !std::ranges::binary_search(outer_free(outer), id))
        columns_.push_back(id);
    }
    outer_.insert(columns_.begin(), columns_.end());
    correlated_ = correlated_nodes(subquery, outer_);
  }

  const std::vector<ColumnId>& columns() const { return columns_; }
  bool is_correlated(const Node& node) const { return correlated_.contains(&node); }

  bool reads_outer(const Node& node) const {
    bool reads = false;
    node.for_each_read([&](ColumnId id) { reads = reads || outer_.contains(id); });
    return reads;
  }

  // Above a grouping, a predicate must treat all rows of a group alike.
  bool can_lift(const Node& node, bool is_grouped) const {
    if (!is_correlated(node)) return true;
    if (const auto* filter = node.as<Filter>()) {
      const auto fits = [&](const BoundPtr& test) {
        return !is_grouped || count_outer(test) == 0 || reads_only_outer(test) || inner_side(test);
      };
      return std::ranges::all_of(filter->predicates, fits) && can_lift(*node.inputs[0], is_grouped);
    }
    if (reads_outer(node)) return false;
    if (const auto* join = node.as<Join>()) {
      return !join->keeps_unmatched_right() && can_lift(*node.inputs[0], is_grouped) &&
             (join->kind == JoinKind::Inner ? can_lift(*node.inputs[1], is_grouped)
                                            : !is_correlated(*node.inputs[1]));
    }
    if (const auto* groups = node.as<Aggregate>())
      return !groups->keys.empty() && can_lift(*node.inputs[0], /*is_grouped=*/true);
    return (node.as<Compute>() != nullptr || node.as<Sort>() != nullptr ||
            node.as<Explode>() != nullptr) &&
           can_lift(*node.inputs[0], is_grouped);
  }

  std::vector<BoundPtr> lift(Node*& place) {
    std::vector<BoundPtr> lifted;
    if (!is_correlated(*place)) return lifted;
    Node& node = *place;
    for (Node*& input : node.inputs) std::ranges::move(lift(input), std::back_inserter(lifted));
    if (auto* filter = node.as<Filter>()) {
      std::erase_if(filter->predicates, [&](const BoundPtr& test) {
        if (count_outer(test) > 0) lifted.push_back(test);
        return count_outer(test) > 0;
      });
      if (filter->predicates.empty()) place = node.inputs[0];
    } else if (auto* groups = node.as<Aggregate>()) {
      for (BoundPtr& test : lifted) {
        const std::optional<size_t> side = inner_side(test);
        if (!side) continue;
        const ColumnId key = define(plan_, node.inputs[0], test->arguments[*side]);
        if (std::ranges::count(groups->keys, key) == 0) groups->keys.push_back(key);
        test = with_arguments(test, {plan_.column(key), test->arguments[1 - *side]});
      }
    }
    return lifted;
  }

 private:
  const std::vector<ColumnId>& outer_free(const Node& outer) {
    if (!outer_free_) outer_free_ = free_columns(outer);
    return *outer_free_;
  }

  size_t count_outer(const BoundPtr& value) const {
    return std::ranges::count_if(columns_of(value),
                                 [&](ColumnId id) { return outer_.contains(id); });
  }
  bool reads_only_outer(const BoundPtr& value) const {
    return count_outer(value) == columns_of(value).size();
  }

  // For an equality between outer columns and others: which argument has the others.
  std::optional<size_t> inner_side(const BoundPtr& test) const {
    if (!equality_in(test) || reads_only_outer(test)) return std::nullopt;
    for (size_t side = 0; side < 2; ++side) {
      if (count_outer(test->arguments[side]) == 0 && reads_only_outer(test->arguments[1 - side]))
        return side;
    }
    return std::nullopt;
  }

  Plan& plan_;
  std::vector<ColumnId> columns_;
  ColumnSet outer_;
  std::optional<std::vector<ColumnId>> outer_free_;
  std::unordered_set<const Node*> correlated_;
};

// The expression with known columns replaced by their values, and folded.
BoundPtr substituted(const BoundPtr& value, const std::unordered_map<ColumnId, BoundPtr>& known) {
  return replace_nodes(value, [&](const BoundPtr& node) {
    const auto found = node->is_column() ? known.find(node->column) : known.end();
    return found != known.end() ? found->second : nullptr;
  });
}

// A literal if the expression has no columns and does not fail.
BoundPtr evaluated(const BoundPtr& value) {
  if (!columns_of(value).empty() || value->has_callback) return value;
  try {
    return bound_literal(Scalar::at(Evaluator({}, {&value, 1}).run({1, {}}).columns[0], 0));
  } catch (const Error&) {
    return value;
  }
}

}  // namespace

Decorrelated decorrelate(Plan& plan, Node*& outer, Node* subquery) {
  PredicateLifter lifter(plan, *outer, *subquery);
  Decorrelated result{subquery, {}};
  if (lifter.can_lift(*subquery, /*is_grouped=*/false)) {
    result.predicates = lifter.lift(result.tree);
    return result;
  }
  const ColumnMap stand_ins = push_domain(plan, outer, result.tree, lifter.columns());
  for (const ColumnId id : lifter.columns())
    result.predicates.push_back(
        bind_call("eq_missing", {plan.column(id), plan.column(stand_ins.at(id))}));
  return result;
}

std::optional<GroupedSubquery> group_by_correlation(Plan& plan, const Node& outer, Node* subquery,
                                                    ColumnId column) {
  PredicateLifter lifter(plan, outer, *subquery);
  std::vector<const Node*> computes;
  const Node* below = subquery;
  for (; below->as<Compute>() != nullptr && !lifter.reads_outer(*below); below = below->inputs[0])
    computes.push_back(below);
  const auto* groups = below->as<Aggregate>();
  if (groups == nullptr || !groups->keys.empty() || !lifter.is_correlated(*below) ||
      lifter.reads_outer(*below) || !lifter.can_lift(*below->inputs[0], /*is_grouped=*/true))
    return std::nullopt;

  std::unordered_map<ColumnId, BoundPtr> empty;
  const std::vector<BoundPtr> values = values_for_no_rows(plan, *groups);
  for (size_t i = 0; i < values.size(); ++i) empty[groups->definitions[i].id] = values[i];
  for (size_t i = computes.size(); i-- > 0;) {
    for (const Definition& definition : computes[i]->as<Compute>()->definitions)
      empty[definition.id] = evaluated(substituted(definition.value, empty));
  }
  GroupedSubquery result{{subquery, {}}, empty.at(column)};
  if (!result.empty_value->is_literal()) return std::nullopt;
  result.groups.predicates = lifter.lift(result.groups.tree);
  return result;
}

bool graft(Node*& outer, Node* subquery, bool must_keep_rows) {
  Node** place = &subquery;
  for (; (*place)->as<Scan>() == nullptr; place = (*place)->inputs.data()) {
    const bool changes_rows =
        (*place)->as<Filter>() != nullptr || (*place)->as<Explode>() != nullptr;
    if (changes_rows ? must_keep_rows : (*place)->as<Compute>() == nullptr) return false;
  }
  const Scan& scan = *(*place)->as<Scan>();
  if (!scan.columns.empty() || !scan.dataset || !scan.dataset->is_in_memory() ||
      scan.dataset->estimated_rows() != 1)
    return false;
  *place = outer;
  outer = subquery;
  return true;
}

}  // namespace frazil::sql_frontend
