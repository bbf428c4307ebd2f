// Joins on any predicates: a cross join and a filter, in the form from which the optimizer makes
// keys of the equalities and an index of the inequalities.
#include <unordered_set>

#include "frazil/base/check.h"
#include "frazil/expr/overflow.h"
#include "frazil/frontend/frame/join_sides.h"
#include "frazil/frontend/frame/lowering.h"
#include "frazil/frontend/frame/resolver.h"

namespace frazil {
namespace {

// Any comparison but `!=`, which no index can look up.
bool is_comparison(const Bound& test) {
  return test.is_equality() || (test.comparator() && test.comparator()->is_ordering());
}

// As for the keys of any join, since an index of either type would round the other's values.
void refuse_integers_against_floats(const Bound& test) {
  const DataType& a = test.arguments[0]->type;
  const DataType& b = test.arguments[1]->type;
  if (!(a.is_integer() && b.is_float()) && !(a.is_float() && b.is_integer())) return;
  fail<SchemaError>("'join_where' cannot compare {} with {}: cast one side to the other's type",
                    a.to_string(), b.to_string());
}

// Computes each operand of a comparison between the two sides on its own side.
void separate_operands(Plan& plan, std::span<Relation> sides, std::span<BoundPtr> predicates) {
  const std::unordered_set<ColumnId> left(sides[0].scope.ids.begin(), sides[0].scope.ids.end());
  const auto side_of = [&](const BoundPtr& value) -> Relation* {
    const std::vector<ColumnId> ids = columns_of(value);
    const auto on_left = std::ranges::count_if(ids, [&](ColumnId id) { return left.contains(id); });
    if (ids.empty() || (on_left > 0 && on_left < std::ssize(ids))) return nullptr;
    return &sides[on_left > 0 ? 0 : 1];
  };
  std::vector<BoundPtr> guards;  // They may be there to keep a later predicate from failing.
  const auto computed = [&](Relation& side, const BoundPtr& value) {
    BoundPtr masked = value;
    for (const BoundPtr& guard : guards) {
      if (value->fallible && guard->elementwise && !guard->fallible && side_of(guard) == &side)
        masked = bind_call("when", {guard, masked, bound_literal(Scalar())});
    }
    return plan.column(define(plan, side, masked, to_string(value)));
  };
  for (BoundPtr& test : predicates) {
    Relation* first =
        is_comparison(*test) && test->elementwise ? side_of(test->arguments[0]) : nullptr;
    Relation* second = first != nullptr ? side_of(test->arguments[1]) : nullptr;
    if (second != nullptr && first != second) refuse_integers_against_floats(*test);
    if (second == nullptr || first == second || (!guards.empty() && !can_only_overflow(test))) {
      guards.push_back(test);
      continue;
    }
    test = with_arguments(
        test, {computed(*first, test->arguments[0]), computed(*second, test->arguments[1])});
  }
}

Relation pair_rows(Plan& plan, std::span<Relation> sides, const DeclaredOptions& options) {
  Relation pairs{nullptr, sides[0].scope};
  add_join_columns(pairs.scope, sides[1].scope, {}, options.get<std::string>("suffix"));
  std::vector<BoundPtr> predicates;
  for (const Named& named : bind_expressions(options.list<ExprPtr>("exprs"), pairs.scope)) {
    if (named.value->type != Boolean && !named.value->type.is_null()) {
      fail<ComputeError>("'join_where' predicates must resolve to boolean, but '{}' is {}",
                         named.name, named.value->type.to_string());
    }
    std::ranges::copy(split_chain(cast_to(named.value, Boolean), FunctionId::And),
                      std::back_inserter(predicates));
  }
  if (predicates.empty())
    fail<InvalidOperationError>("expected join keys/predicates for `join_where`");
  separate_operands(plan, sides, predicates);
  pairs.node = plan.add(Join{}, {sides[0].node, sides[1].node});
  make_elementwise(plan, pairs, predicates);
  extend(plan, pairs, Filter{std::move(predicates)});
  return pairs;
}

// An outer join numbers the rows of each side, finds the matching pairs of numbers, and joins those
// back to both sides, which keeps the unmatched rows.
Relation resolve_join_where(Plan& plan, std::span<Relation> inputs,
                            const DeclaredOptions& options) {
  FRAZIL_CHECK(inputs.size() == 2);
  const auto kind = static_cast<JoinKind>(options.choice("how"));
  if (kind == JoinKind::Inner) return pair_rows(plan, inputs, options);
  std::array<ColumnId, 2> numbers{};
  std::array<ColumnId, 2> paired{};
  std::array<Relation, 2> copies;
  for (size_t side = 0; side < 2; ++side) {
    numbers[side] = plan.add_column({"row order", UInt64});
    extend(plan, inputs[side], RowOrder{numbers[side]});
    Duplicate copy = duplicate(plan, inputs[side], {&numbers[side], 1});
    paired[side] = copy.ids.at(numbers[side]);
    copies[side] = std::move(copy.relation);
  }
  Relation pairs = pair_rows(plan, copies, options);
  const bool keeps_left = kind != JoinKind::Right;
  Node* with_left =
      plan.add(Join{keeps_left ? JoinKind::Left : JoinKind::Inner, {numbers[0]}, {paired[0]}},
               {inputs[0].node, pairs.node});
  Relation result{plan.add(Join{kind, {paired[1]}, {numbers[1]}}, {with_left, inputs[1].node}),
                  inputs[0].scope};
  add_join_columns(result.scope, inputs[1].scope, {}, options.get<std::string>("suffix"));
  return result;
}

const StepFamily kSteps{
    {"join_where",
     resolve_join_where,
     {expressions("exprs"), one_of("how", {"inner", "left", "right", "full"}), suffix_option()}}};

}  // namespace
}  // namespace frazil
