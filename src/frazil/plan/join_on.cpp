#include "frazil/plan/join_on.h"

#include "frazil/plan/predicates.h"
#include "frazil/plan/subtree.h"

namespace frazil {
namespace {

struct Side {
  explicit Side(Node* node) : node(node) {
    for (const ColumnId id : visible_columns(*node)) columns.insert(id);
  }

  bool provides(const BoundPtr& value) const {
    const std::vector<ColumnId> ids = columns_of(value);
    return !ids.empty() &&
           std::ranges::all_of(ids, [&](ColumnId id) { return columns.contains(id); });
  }

  ColumnId key_for(Plan& plan, BoundPtr value) {
    if (value->is_column()) return value->column;
    const ColumnId id = plan.add_column({to_string(value), value->type});
    if (value->fallible && !guards.empty())
      value = bind_call("when", {all_of(guards), value, bound_literal(Scalar())});
    node = plan.add(Compute{{{id, std::move(value)}}}, {node});
    return id;
  }

  Node* node;
  ColumnSet columns;
  // Predicates on this side that cannot filter it, but may be there to keep a key from failing.
  std::vector<BoundPtr> guards;
};

// A right row with a null key then matches nothing, whatever the join's flag says.
void exclude_null_keys(Plan& plan, Node& node, std::span<const ColumnId> right_keys) {
  Join& join = *node.as<Join>();
  std::vector<BoundPtr> tests;
  for (const ColumnId key : right_keys)
    tests.push_back(bind_call("is_not_null", {plan.column(key)}));
  if (join.keeps_unmatched_right()) {
    join.condition.insert(join.condition.begin(), tests.begin(), tests.end());
  } else {
    node.inputs[1] = plan.add(Filter{std::move(tests)}, {node.inputs[1]});
  }
}

}  // namespace

void add_join_keys(Plan& plan, Node& node, ColumnId left, ColumnId right, bool nulls_equal) {
  Join& join = *node.as<Join>();
  if (!join.left_keys.empty() && join.nulls_equal != nulls_equal) {
    exclude_null_keys(plan, node, nulls_equal ? join.right_keys : std::vector{right});
    nulls_equal = true;
  }
  join.nulls_equal = nulls_equal;
  join.left_keys.push_back(left);
  join.right_keys.push_back(right);
}

Node* join_on(Plan& plan, Join join, Node* left, Node* right,
              std::span<const BoundPtr> predicates) {
  std::array sides{Side(left), Side(right)};
  const std::array may_filter{!join.keeps_unmatched_left(), !join.keeps_unmatched_right()};
  std::array<Filter, 2> filters;
  std::vector<Equality> keys;
  for (const BoundPtr& predicate : predicates) {
    for (const BoundPtr& test : conjuncts_of(predicate)) {
      if (is_literal_true(*test)) continue;
      std::optional<Equality> equality = equality_in(test);
      if (equality && sides[1].provides(equality->left)) std::swap(equality->left, equality->right);
      const size_t side = sides[0].provides(test) ? 0 : 1;
      if (equality && sides[0].provides(equality->left) && sides[1].provides(equality->right)) {
        keys.push_back(*std::move(equality));
      } else if (sides[side].provides(test) && may_filter[side]) {
        filters[side].predicates.push_back(test);
      } else {
        if (sides[side].provides(test)) sides[side].guards.push_back(test);
        join.condition.push_back(test);
      }
    }
  }
  std::array<std::vector<ColumnId>, 2> key_ids;
  for (size_t side = 0; side < 2; ++side) {
    if (!filters[side].predicates.empty())
      sides[side].node = plan.add(std::move(filters[side]), {sides[side].node});
    for (const Equality& key : keys)
      key_ids[side].push_back(sides[side].key_for(plan, side == 0 ? key.left : key.right));
  }
  Filter above;
  if (join.kind == JoinKind::Inner) above.predicates.swap(join.condition);
  Node* node = plan.add(std::move(join), {sides[0].node, sides[1].node});
  for (size_t i = 0; i < keys.size(); ++i)
    add_join_keys(plan, *node, key_ids[0][i], key_ids[1][i], keys[i].nulls_equal);
  return above.predicates.empty() ? node : plan.add(std::move(above), {node});
}

}  // namespace frazil
