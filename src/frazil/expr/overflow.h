// Range analysis of integer arithmetic. A call that may overflow is fallible, which keeps filters
// from moving; these functions find the cases in which they can move after all.
#pragma once

#include "frazil/expr/bound.h"

namespace frazil {

// Whether the types and literals in its arguments prove that a call's integer or Decimal result
// fits `type`.
bool always_fits(FunctionId function, std::span<const BoundPtr> arguments, const DataType& type);

// Whether integer overflow is the only error that the expression can raise. True if it raises none.
bool can_only_overflow(const BoundPtr& expression);

// A weaker predicate that cannot fail: it keeps each row that `predicate` keeps or overflows on. It
// may be pushed down anywhere, so long as `predicate` still runs where it was written. Returns null
// if `predicate` can fail in another way.
BoundPtr letting_overflow_pass(const BoundPtr& predicate);

// The expression without its checks for overflow.
BoundPtr wrapping_on_overflow(const BoundPtr& expression);

}  // namespace frazil
