#include "frazil/frontend/sql/subquery.h"

#include "frazil/frontend/sql/decorrelate.h"
#include "frazil/frontend/sql/trees.h"
#include "frazil/plan/join_on.h"
#include "frazil/plan/predicates.h"
#include "frazil/plan/subtree.h"

namespace frazil::sql_frontend {
namespace {

using Use = Subquery::Use;

void join_in_order(Plan& plan, Node*& outer, JoinKind kind, const Decorrelated& inner,
                   std::optional<ColumnId> mark = {}) {
  outer = join_on(plan, {.kind = kind, .keeps_order = true, .mark = mark}, outer, inner.tree,
                  inner.predicates);
}

BoundPtr mark_matches(Plan& plan, Node*& outer, const Decorrelated& inner) {
  const ColumnId mark = plan.add_column({"has match", Boolean});
  join_in_order(plan, outer, JoinKind::Mark, inner, mark);
  return plan.column(mark);
}

// Frees the id for a column that is defined above the tree.
ColumnId give_new_id(Plan& plan, Node*& tree, ColumnId id) {
  const ColumnMap renamed{{id, plan.add_column(plan.field(id))}};
  for (Node** place : top_down(tree)) (*place)->rename_columns(renamed);
  return renamed.at(id);
}

// A plain join with this can become an inner one and move among others, as a single join cannot.
Node* as_one_row(Plan& plan, Node* tree, ColumnId result) {
  if (is_unique_on(tree, {})) return tree;
  const BoundPtr value = plan.column(give_new_id(plan, tree, result));
  const BoundPtr only = bind_call("item", {value}, {{"allow_empty", true}});
  extend(plan, tree, Aggregate{{}, {{result, only}}});
  return tree;
}

void attach_scalar(Plan& plan, Node*& outer, const Subquery& subquery) {
  const ColumnId result = subquery.result;
  if (free_columns(*subquery.tree).empty())
    return join_in_order(plan, outer, JoinKind::Left,
                         {as_one_row(plan, subquery.tree, result), {}});
  if (graft(outer, subquery.tree, /*must_keep_rows=*/true)) return;
  std::optional<GroupedSubquery> grouped =
      group_by_correlation(plan, *outer, subquery.tree, result);
  if (!grouped) {
    join_in_order(plan, outer, JoinKind::Single, decorrelate(plan, outer, subquery.tree));
    Join& join = *outer->as<Join>();
    if (is_unique_on(outer->inputs[1], join.right_keys)) join.kind = JoinKind::Left;
    return;
  }
  if (!grouped->empty_value->values.is_valid(0))
    return join_in_order(plan, outer, JoinKind::Left, grouped->groups);
  // A row without a group gets the value for no rows, such as a count's zero, and not null.
  Node*& tree = grouped->groups.tree;
  const ColumnId value = give_new_id(plan, tree, result);
  const ColumnId has_rows = define(plan, tree, bound_literal(true), "has rows");
  join_in_order(plan, outer, JoinKind::Left, grouped->groups);
  define_as(plan, outer, result,
            bind_call("when", {plan.column(has_rows), plan.column(value), grouped->empty_value}));
}

// The columns of the subquery that its predicates read.
std::vector<ColumnId> correlation_keys(const Decorrelated& inner) {
  const std::vector<ColumnId> own = visible_columns(*inner.tree);
  std::vector<ColumnId> keys = columns_of(inner.predicates);
  std::erase_if(keys, [&](ColumnId id) { return std::ranges::count(own, id) == 0; });
  return keys;
}

Decorrelated copy_of(Plan& plan, Decorrelated& inner, ColumnMap& ids) {
  Decorrelated copy{sql_frontend::copy_of(plan, inner.tree, ids), {}};
  for (const BoundPtr& test : inner.predicates)
    copy.predicates.push_back(rename_columns(test, ids));
  return copy;
}

BoundPtr any_is_null(std::span<const BoundPtr> values) {
  BoundPtr any = bind_call("is_null", {values[0]});
  for (const BoundPtr& value : values.subspan(1))
    any = bind_call("or", {any, bind_call("is_null", {value})});
  return any;
}

// ANY is null, and not false, for a row that has no match but a comparison that is null. These
// joins find such comparisons without trying all pairs.
std::vector<Decorrelated> unknown_matches(Plan& plan, Decorrelated& inner,
                                          const Subquery& subquery) {
  const auto columns_in = [&](const ColumnMap& ids) {
    std::vector<BoundPtr> columns;
    for (const ColumnId id : subquery.columns) columns.push_back(plan.column(ids.at(id)));
    return columns;
  };
  const BoundPtr operand_is_null = any_is_null(subquery.operands);
  if (subquery.columns.size() == 1) {
    // Each key needs only two rows: one if it has a null, and one if it has a value.
    ColumnMap ids;
    Decorrelated summary = copy_of(plan, inner, ids);
    std::vector<ColumnId> keys = correlation_keys(summary);
    keys.push_back(define(plan, summary.tree, any_is_null(columns_in(ids)), "is null"));
    aggregate(plan, summary.tree, keys, {});
    summary.predicates.push_back(bind_call("or", {operand_is_null, plan.column(keys.back())}));
    return {summary};
  }
  // Rows with a null, on either side, are compared with all rows of the other.
  std::vector<Decorrelated> joins;
  for (const bool null_is_inner : {true, false}) {
    ColumnMap ids;
    Decorrelated& copy = joins.emplace_back(copy_of(plan, inner, ids));
    if (null_is_inner) {
      copy.predicates.push_back(any_is_null(columns_in(ids)));
    } else {
      const ColumnId always = define(plan, copy.tree, bound_literal(true), "true");
      copy.predicates.push_back(bind_call("eq", {operand_is_null, plan.column(always)}));
    }
    for (const BoundPtr& test : subquery.comparisons)
      copy.predicates.push_back(
          bind_call("ne_missing", {rename_columns(test, ids), bound_literal(false)}));
  }
  return joins;
}

// x < ANY (...) is x < the greatest, and x <> ANY (...) needs only the least and the greatest.
void add_comparisons(Plan& plan, Decorrelated& inner, const Subquery& subquery) {
  const BoundPtr& test = subquery.comparisons[0];
  const std::optional<Comparator> comparator = test->comparator();
  if (!comparator || comparator->is_equality() || test->arguments[1]->type.is_nested()) {
    std::ranges::copy(subquery.comparisons, std::back_inserter(inner.predicates));
    return;
  }
  std::vector<BoundPtr> extremes;
  if (comparator->less)
    extremes.push_back(
        bind_call(test->arguments[1]->type.is_float() ? "nan_max" : "max", {test->arguments[1]}));
  if (comparator->greater) extremes.push_back(bind_call("min", {test->arguments[1]}));
  aggregate(plan, inner.tree, correlation_keys(inner), extremes);
  BoundPtr either;
  for (const BoundPtr& extreme : extremes) {
    const BoundPtr one =
        with_arguments(test, {test->arguments[0], plan.column(define(plan, inner.tree, extreme))});
    either = either ? bind_call("or", {either, one}) : one;
  }
  inner.predicates.push_back(either);
}

}  // namespace

void attach(Plan& plan, Node*& outer, Subquery subquery) {
  if (subquery.kind == Subquery::Kind::Scalar) return attach_scalar(plan, outer, subquery);
  Decorrelated inner = decorrelate(plan, outer, subquery.tree);
  std::vector<Decorrelated> unknowns;
  if (subquery.kind == Subquery::Kind::Any) {
    if (subquery.use != Use::KeepsTrue) unknowns = unknown_matches(plan, inner, subquery);
    add_comparisons(plan, inner, subquery);
  }
  if (subquery.use == Use::KeepsTrue) return join_in_order(plan, outer, JoinKind::Semi, inner);
  if (subquery.use == Use::KeepsFalse) {
    join_in_order(plan, outer, JoinKind::Anti, inner);
    for (const Decorrelated& unknown : unknowns)
      join_in_order(plan, outer, JoinKind::Anti, unknown);
    return;
  }
  if (unknowns.empty()) return join_in_order(plan, outer, JoinKind::Mark, inner, subquery.result);
  std::vector<BoundPtr> branches{mark_matches(plan, outer, inner), bound_literal(true)};
  for (const Decorrelated& unknown : unknowns) {
    branches.push_back(mark_matches(plan, outer, unknown));
    branches.push_back(bound_literal(Scalar::null(Boolean)));
  }
  branches.push_back(bound_literal(false));
  define_as(plan, outer, subquery.result, bind_call("when", branches));
}

}  // namespace frazil::sql_frontend
