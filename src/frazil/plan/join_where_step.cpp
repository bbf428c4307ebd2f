// Joins on any predicates: a cross join and a filter, in the form from which the optimizer makes
// keys of the equalities and an index of the inequalities.
#include <unordered_set>

#include "frazil/base/check.h"
#include "frazil/plan/join_sides.h"
#include "frazil/plan/lowering.h"
#include "frazil/plan/resolver.h"

namespace frazil {
namespace {

bool is_comparison(const Bound& test) {
  static constexpr std::array kNames = {"eq", "lt", "le", "gt", "ge"};
  return std::ranges::any_of(kNames, [&](const char* name) { return test.is_call(name); });
}

// Computes each operand of a comparison between the two sides on its own side.
void separate_operands(Plan& plan, std::span<Frame> sides, std::span<BoundPtr> predicates) {
  const std::unordered_set<ColumnId> left(sides[0].scope.ids.begin(), sides[0].scope.ids.end());
  const auto side_of = [&](const BoundPtr& value) -> Frame* {
    const std::vector<ColumnId> ids = columns_of(value);
    const auto on_left = std::ranges::count_if(ids, [&](ColumnId id) { return left.contains(id); });
    if (ids.empty() || (on_left > 0 && on_left < std::ssize(ids))) return nullptr;
    return &sides[on_left > 0 ? 0 : 1];
  };
  bool is_guarded = false;  // By a predicate that may be there to keep a later one from failing.
  for (BoundPtr& test : predicates) {
    Frame* first =
        is_comparison(*test) && test->elementwise ? side_of(test->arguments[0]) : nullptr;
    Frame* second = first != nullptr ? side_of(test->arguments[1]) : nullptr;
    if (second == nullptr || first == second || (is_guarded && test->fallible)) {
      is_guarded = true;
      continue;
    }
    const auto computed = [&](Frame& side, const BoundPtr& value) {
      return plan.column(define(plan, side, value, to_string(value)));
    };
    test = with_arguments(
        test, {computed(*first, test->arguments[0]), computed(*second, test->arguments[1])});
  }
}

Frame pair_rows(Plan& plan, std::span<Frame> sides, const Options& options) {
  Frame pairs{nullptr, sides[0].scope};
  add_join_columns(pairs.scope, sides[1].scope, {}, options.get<std::string>("suffix", "_right"));
  std::vector<BoundPtr> predicates;
  for (const Named& named : bind_expressions(options.list<ExprPtr>("exprs"), pairs.scope)) {
    if (named.value->type != Boolean && !named.value->type.is_null()) {
      fail<ComputeError>("'join_where' predicates must resolve to boolean, but '{}' is {}",
                         named.name, named.value->type.to_string());
    }
    std::ranges::copy(split_chain(cast_to(named.value, Boolean), "and"),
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

// Rows without a partner are kept by joining the numbers of the pairs back to both sides.
Frame resolve_join_where(Plan& plan, std::span<Frame> inputs, const Options& options) {
  FRAZIL_CHECK(inputs.size() == 2);
  const auto kind =
      static_cast<JoinKind>(options.choice("how", {"inner", "left", "right", "full"}));
  if (kind == JoinKind::Inner) return pair_rows(plan, inputs, options);
  std::array<ColumnId, 2> numbers{};
  std::array<ColumnId, 2> paired{};
  std::array<Frame, 2> copies;
  for (size_t side = 0; side < 2; ++side) {
    numbers[side] = plan.add_column({"row order", UInt64});
    extend(plan, inputs[side], RowOrder{numbers[side]});
    Duplicate copy = duplicate(plan, inputs[side], {&numbers[side], 1});
    paired[side] = copy.ids.at(numbers[side]);
    copies[side] = std::move(copy.frame);
  }
  Frame pairs = pair_rows(plan, copies, options);
  const bool keeps_left = kind != JoinKind::Right;
  Node* with_left =
      plan.add(Join{keeps_left ? JoinKind::Left : JoinKind::Inner, {numbers[0]}, {paired[0]}},
               {inputs[0].node, pairs.node});
  Frame result{plan.add(Join{kind, {paired[1]}, {numbers[1]}}, {with_left, inputs[1].node}),
               inputs[0].scope};
  add_join_columns(result.scope, inputs[1].scope, {}, options.get<std::string>("suffix", "_right"));
  return result;
}

const StepFamily kSteps{{"join_where", resolve_join_where}};

}  // namespace
}  // namespace frazil
