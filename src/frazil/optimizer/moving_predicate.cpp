#include "frazil/optimizer/moving_predicate.h"

#include "frazil/expr/overflow.h"
#include "frazil/plan/predicates.h"

namespace frazil {

std::optional<MovingPredicate> MovingPredicate::stand_in() const {
  const BoundPtr copy = test->fallible ? letting_overflow_pass(test) : nullptr;
  return copy ? std::optional(MovingPredicate(copy, is_hint)) : std::nullopt;
}

bool MovingPredicate::reads_only(std::span<const ColumnId> ids) const {
  return std::ranges::all_of(columns, [&](ColumnId id) { return std::ranges::count(ids, id) > 0; });
}

bool MovingPredicate::follows_keys(const Plan& plan, std::span<const ColumnId> keys) const {
  return reads_only(keys) && std::ranges::none_of(columns, [&](ColumnId id) {
           return has_distinct_equals(plan.field(id).type);
         });
}

MovingPredicate MovingPredicate::renamed(std::span<const ColumnId> from,
                                         std::span<const ColumnId> to) const {
  ColumnMap ids;
  for (const ColumnId id : columns) ids[id] = to[std::ranges::find(from, id) - from.begin()];
  return MovingPredicate(rename_columns(test, ids), is_hint);
}

BoundPtr implied_by_branches(std::span<const std::vector<BoundPtr>> branches,
                             const std::function<bool(const BoundPtr&)>& is_wanted) {
  Interner interner;
  std::vector<BoundPtr> weakened;
  for (const std::vector<BoundPtr>& branch : branches) {
    std::vector<BoundPtr> terms;
    std::ranges::copy_if(branch, std::back_inserter(terms), [&](const BoundPtr& term) {
      return !term->fallible && !term->has_callback && is_wanted(term);
    });
    if (terms.empty()) return nullptr;
    const BoundPtr all = interner.intern(all_of(terms));
    if (std::ranges::count(weakened, all) == 0) weakened.push_back(all);
  }
  return any_of(weakened);
}

}  // namespace frazil
