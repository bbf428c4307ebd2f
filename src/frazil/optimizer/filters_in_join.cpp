#include "frazil/optimizer/filters_in_join.h"

#include "frazil/expr/overflow.h"
#include "frazil/plan/predicates.h"

namespace frazil {
namespace {

// Looking into an "or" costs the square of this.
constexpr size_t kMaxBranches = 32;
// Keeps the hints of a long chain of joins from piling up.
constexpr size_t kMaxPredicatesWithHints = 64;

class JoinFilters {
 public:
  JoinFilters(Plan& plan, ColumnOrigins& origins, Node& node)
      : plan_(plan), origins_(origins), node_(node), join_(*node.as<Join>()) {}

  void simplify_outer_join(MovingPredicates& predicates) {
    if (join_.kind != JoinKind::Left && !join_.keeps_unmatched_right()) return;
    const auto needs_values_of = [&](size_t side) {
      return std::ranges::any_of(predicates, [&](const MovingPredicate& predicate) {
        return rejects_nulls(predicate.test, [&](ColumnId id) {
          return origins_.is_within(id, *node_.inputs[side]);
        });
      });
    };
    const bool keeps_left = join_.keeps_unmatched_left() && !needs_values_of(1);
    const bool keeps_right = join_.keeps_unmatched_right() && !needs_values_of(0);
    join_.kind = keeps_left ? (keeps_right ? JoinKind::Full : JoinKind::Left)
                            : (keeps_right ? JoinKind::Right : JoinKind::Inner);
    if (join_.kind != JoinKind::Inner) return;
    for (size_t i = join_.condition.size(); i-- > 0;) predicates.emplace_front(join_.condition[i]);
    join_.condition.clear();
  }

  // Says whether the keys now enforce the predicate in full.
  bool add_key(const MovingPredicate& predicate) {
    const std::optional<Equality> equality = equality_in(predicate.test);
    if (join_.kind != JoinKind::Inner || predicate.is_hint || !equality ||
        equality->left->type.is_nested() || !can_only_overflow(predicate.test) ||
        (!join_.left_keys.empty() && join_.nulls_equal != equality->nulls_equal))
      return false;
    std::array operands{equality->left, equality->right};
    if (is_on_side(operands[0], 1)) std::swap(operands[0], operands[1]);
    if (!is_on_side(operands[0], 0) || !is_on_side(operands[1], 1)) return false;
    join_.nulls_equal = equality->nulls_equal;
    join_.left_keys.push_back(key_for(operands[0], 0));
    join_.right_keys.push_back(key_for(operands[1], 1));
    // A key that overflows has wrapped, so the predicate stays to raise the error if that matches.
    return !predicate.test->fallible;
  }

  // Says whether what is below the join now enforces the predicate in full.
  bool send_below(const MovingPredicate& predicate) {
    const std::array keys = {std::span(join_.left_keys), std::span(join_.right_keys)};
    // A side's columns are null where the other side's unmatched rows are kept.
    const std::array may_filter = {!join_.keeps_unmatched_right(),
                                   join_.kind == JoinKind::Inner || join_.kind == JoinKind::Right};
    for (size_t side = 0; side < 2; ++side) {
      if (!may_filter[side] || !origins_.are_within(predicate.columns, *node_.inputs[side]))
        continue;
      below[side].push_back(predicate);
      if (predicate.follows_keys(plan_, keys[side]))
        below[1 - side].push_back(predicate.renamed(keys[side], keys[1 - side]));
      return true;
    }
    const std::vector<BoundPtr> arms = split_chain(predicate.test, FunctionId::Or);
    if (predicate.is_hint || arms.size() < 2 || arms.size() > kMaxBranches) return false;
    std::vector<std::vector<BoundPtr>> branches;
    for (const BoundPtr& arm : arms) branches.push_back(split_chain(arm, FunctionId::And));
    for (size_t side = 0; side < 2; ++side) {
      const BoundPtr implied =
          !may_filter[side] ? nullptr : implied_by_branches(branches, [&](const BoundPtr& term) {
            return origins_.are_within(columns_of(term), *node_.inputs[side]);
          });
      if (implied) below[side].emplace_back(implied);
    }
    return false;
  }

  // A row with a null key matches nothing, which may simplify an outer join below.
  void add_hints() {
    for (size_t side = 0; side < 2 && !join_.nulls_equal; ++side) {
      if (side == 0 ? join_.keeps_unmatched_left() : join_.keeps_unmatched_right()) continue;
      for (const ColumnId key : side == 0 ? join_.left_keys : join_.right_keys) {
        if (below[side].size() < kMaxPredicatesWithHints)
          below[side].emplace_back(bind_call("is_not_null", {plan_.column(key)}), /*is_hint=*/true);
      }
    }
  }

  std::array<MovingPredicates, 2> below;

 private:
  bool is_on_side(const BoundPtr& value, size_t side) const {
    const std::vector<ColumnId> ids = columns_of(value);
    return !ids.empty() && origins_.are_within(ids, *node_.inputs[side]);
  }

  ColumnId key_for(const BoundPtr& value, size_t side) {
    if (value->is_column()) return value->column;
    const ColumnId id = plan_.add_column({to_string(value), value->type});
    wrap(plan_, node_.inputs[side], Compute{{{id, wrapping_on_overflow(value)}}});
    origins_.note_definition(id, *node_.inputs[side]);
    return id;
  }

  Plan& plan_;
  ColumnOrigins& origins_;
  Node& node_;
  Join& join_;
};

}  // namespace

std::array<MovingPredicates, 2> place_filters_in_join(Plan& plan, ColumnOrigins& origins,
                                                      Node*& place, MovingPredicates predicates,
                                                      bool gives_hints) {
  JoinFilters join(plan, origins, *place);
  join.simplify_outer_join(predicates);
  // Keys come first, so that the other predicates can cross them.
  std::erase_if(predicates,
                [&](const MovingPredicate& predicate) { return join.add_key(predicate); });
  Filter held;
  for (const MovingPredicate& predicate : predicates) {
    if (predicate.may_see_more_rows() && join.send_below(predicate)) continue;
    if (!predicate.is_hint) held.predicates.push_back(predicate.test);
    if (const auto copy = predicate.stand_in()) join.send_below(*copy);
  }
  if (gives_hints) join.add_hints();
  if (!held.predicates.empty()) wrap(plan, place, std::move(held));
  return std::move(join.below);
}

}  // namespace frazil
