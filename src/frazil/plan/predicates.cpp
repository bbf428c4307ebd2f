#include "frazil/plan/predicates.h"

#include "frazil/base/tree.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/evaluator.h"

namespace frazil {
namespace {

// Pairs operands off, so that thousands of them make a shallow tree.
BoundPtr chained(const char* function, std::span<const BoundPtr> operands) {
  if (operands.size() == 1) return operands[0];
  const size_t half = (operands.size() + 1) / 2;
  return bind_call(function, {chained(function, operands.first(half)),
                              chained(function, operands.subspan(half))});
}

void add_factored(const BoundPtr& predicate, std::vector<BoundPtr>& conjuncts) {
  if (!predicate->is_call(FunctionId::Or)) return conjuncts.push_back(predicate);
  Interner interner;
  std::vector<std::vector<BoundPtr>> arms;
  for (const BoundPtr& arm : split_chain(interner.intern(predicate), FunctionId::Or))
    arms.push_back(split_chain(arm, FunctionId::And));
  std::vector<BoundPtr> common;
  std::ranges::copy_if(arms[0], std::back_inserter(common), [&](const BoundPtr& term) {
    return !term->has_callback && std::ranges::all_of(arms, [&](const auto& arm) {
      return std::ranges::find(arm, term) != arm.end();
    });
  });
  if (common.empty()) return conjuncts.push_back(predicate);
  conjuncts.insert(conjuncts.end(), common.begin(), common.end());
  std::vector<BoundPtr> rests;
  for (std::vector<BoundPtr>& arm : arms) {
    for (const BoundPtr& term : common) std::erase(arm, term);
    if (arm.empty()) return;
    rests.push_back(all_of(arm));
  }
  conjuncts.push_back(chained("or", rests));
}

}  // namespace

std::vector<BoundPtr> conjuncts_of(const BoundPtr& predicate) {
  std::vector<BoundPtr> conjuncts;
  for (const BoundPtr& term : split_chain(predicate, FunctionId::And))
    add_factored(term, conjuncts);
  return conjuncts;
}

BoundPtr all_of(std::span<const BoundPtr> predicates) {
  return predicates.empty() ? bound_literal(true) : chained("and", predicates);
}

BoundPtr any_of(std::span<const BoundPtr> predicates) { return chained("or", predicates); }

bool is_literal_true(const Bound& predicate) {
  return predicate.is_literal() && Scalar::at(predicate.values, 0) == Scalar(true);
}

BoundPtr fold_literals(const BoundPtr& predicate) {
  const auto fold = [](const BoundPtr& node, std::vector<BoundPtr> arguments) -> BoundPtr {
    const bool is_or = node->is_call(FunctionId::Or);
    for (size_t i = 0; (is_or || node->is_call(FunctionId::And)) && node->type == Boolean && i < 2;
         ++i) {
      if (!arguments[i]->is_literal() || !arguments[i]->values.is_valid(0) ||
          arguments[1 - i]->type != Boolean)
        continue;
      return arguments[is_literal_true(*arguments[i]) == is_or ? i : 1 - i];
    }
    BoundPtr call = with_arguments(node, std::move(arguments));
    if (call->arguments.empty() || call->fallible || call->has_callback ||
        !std::ranges::all_of(call->arguments, &Bound::is_literal))
      return call;
    return bound_literal(Scalar::at(Evaluator({}, {&call, 1}).run({1, {}}).columns[0], 0));
  };
  return fold_tree<BoundPtr>(predicate, bound_arguments, fold);
}

bool rejects_nulls(const BoundPtr& predicate, const std::function<bool(ColumnId)>& is_null) {
  enum Outcome : uint8_t { Anything, NotTrue, AlwaysNull };
  const auto outcome_of = [&](const BoundPtr& node, const std::vector<Outcome>& arguments) {
    if (node->is_column()) return is_null(node->column) ? AlwaysNull : Anything;
    if (arguments.empty()) return Anything;
    const auto [least, most] = std::ranges::minmax(arguments);
    if (node->is_call(FunctionId::Or)) return node->type == Boolean ? least : Anything;
    if (node->is_call(FunctionId::And))
      return node->type == Boolean ? std::max(least, std::min(most, NotTrue)) : Anything;
    if (node->is_call(FunctionId::IsNotNull)) return most == AlwaysNull ? NotTrue : Anything;
    if (node->is_call(FunctionId::IsIn))
      return arguments[0] == AlwaysNull && !node->declared_options().get<bool>("nulls_equal")
                 ? AlwaysNull
                 : Anything;
    const bool is_strict = node->has(kPropagatesNulls) || node->is_call(FunctionId::Cast);
    return is_strict && most == AlwaysNull && !node->type.is_nested() ? AlwaysNull : Anything;
  };
  return fold_tree<Outcome>(predicate, bound_arguments, outcome_of) != Anything;
}

std::optional<Equality> equality_in(const BoundPtr& predicate) {
  const bool nulls_equal = predicate->is_call(FunctionId::EqualOrBothNull);
  if ((!nulls_equal && !predicate->is_equality()) || predicate->has_callback) return std::nullopt;
  const BoundPtr& left = predicate->arguments[0];
  const BoundPtr& right = predicate->arguments[1];
  if (left->type != right->type) return std::nullopt;
  return Equality{left, right, nulls_equal};
}

}  // namespace frazil
