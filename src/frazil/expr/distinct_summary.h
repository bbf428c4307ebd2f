// Calls that depend only on which values a group has, and not on how often or in what order.
#pragma once

#include <optional>

#include "frazil/expr/bound.h"

namespace frazil {

// `x.n_unique()`, or a reduction such as `x.unique().abs().sum()`.
struct DistinctSummary {
  static std::optional<DistinctSummary> of(const BoundPtr& call);

  // The same call on another expression of the type of `values`.
  BoundPtr on(const BoundPtr& other) const;
  // For a reduction: its argument, where `distinct` has no repeats already.
  BoundPtr argument_for(const BoundPtr& distinct) const;

  BoundPtr call;
  BoundPtr dropping_repeats;  // The call of `n_unique` or `unique`.
  BoundPtr values;            // Its argument, which is elementwise.
};

}  // namespace frazil
