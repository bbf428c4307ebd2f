// A predicate on its way down a plan.
#pragma once

#include <deque>

#include "frazil/plan/plan.h"

namespace frazil {

struct MovingPredicate {
  explicit MovingPredicate(BoundPtr predicate, bool is_hint = false)
      : test(std::move(predicate)), columns(columns_of(test)), is_hint(is_hint) {}

  bool may_see_more_rows() const { return !test->fallible && !test->has_callback; }
  // What may take its place among more rows, if it must stay where it is.
  std::optional<MovingPredicate> stand_in() const;
  bool reads_only(std::span<const ColumnId> ids) const;
  // Whether it has one outcome for all rows that are equal on the keys.
  bool follows_keys(const Plan& plan, std::span<const ColumnId> keys) const;
  MovingPredicate renamed(std::span<const ColumnId> from, std::span<const ColumnId> to) const;

  BoundPtr test;
  std::vector<ColumnId> columns;
  // Something above enforces it already. It only serves to simplify outer joins, and is never run.
  bool is_hint;
};

using MovingPredicates = std::deque<MovingPredicate>;

// (a1 AND b1) OR (a2 AND b2) implies a1 OR a2, where `is_wanted` picks the a's. Null if some branch
// has none.
BoundPtr implied_by_branches(std::span<const std::vector<BoundPtr>> branches,
                             const std::function<bool(const BoundPtr&)>& is_wanted);

}  // namespace frazil
