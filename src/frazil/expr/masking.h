// Masking hides rows from a function by making them null. Unlike a filter it keeps the number of
// rows, so the expression stays elementwise.
#pragma once

#include "frazil/expr/bound.h"

namespace frazil {

// Rewrites the arguments of a `when`, so that a fallible call sees only the rows that reach it:
//   when(ok, text.cast(Int64), 0)  ->  when(ok, text.keep_where(ok).cast(Int64), 0)
void guard_branches(std::vector<BoundPtr>& arguments);

// For the argument of a reduction that skips nulls:
//   x.filter(p)  ->  x.keep_where(p)
BoundPtr filter_as_mask(const BoundPtr& values);

}  // namespace frazil
