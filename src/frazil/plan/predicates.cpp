#include "frazil/plan/predicates.h"

#include "frazil/expr/binder.h"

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

std::optional<Equality> equality_in(const BoundPtr& predicate) {
  const bool nulls_equal = predicate->is_call(FunctionId::EqualOrBothNull);
  if ((!nulls_equal && !predicate->is_equality()) || predicate->has_callback) return std::nullopt;
  const BoundPtr& left = predicate->arguments[0];
  const BoundPtr& right = predicate->arguments[1];
  if (left->type != right->type) return std::nullopt;
  return Equality{left, right, nulls_equal};
}

}  // namespace frazil
