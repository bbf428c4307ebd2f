// What the planner knows of integer overflow, so that checking for it costs no optimization.
#pragma once

#include "frazil/expr/bound.h"

namespace frazil {

// Whether the types and literals in its arguments prove that a call's integer result fits `type`.
bool always_fits(std::string_view function, std::span<const BoundPtr> arguments,
                 const DataType& type);

// Whether the expression can fail in no way but by integer overflow, if at all.
bool can_only_overflow(const BoundPtr& expression);

// A predicate that cannot fail, and that keeps each row which `predicate` keeps or overflows on. It
// may run on any rows, so long as `predicate` still runs where it was written. Null if `predicate`
// can fail in another way.
BoundPtr letting_overflow_pass(const BoundPtr& predicate);

}  // namespace frazil
