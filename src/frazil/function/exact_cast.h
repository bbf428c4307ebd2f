// Casts that the user did not write, and that must therefore change no value: the function
// "exact_cast" (option `dtype`), and the same for code that has a column in hand.
#pragma once

#include "frazil/column/column.h"
#include "frazil/syntax/expr_node.h"

namespace frazil {

// Whether some value of `from`, at any depth, would lose digits as `to`. A float or a Decimal that
// becomes the nearest float does not count.
bool may_round(const DataType& from, const DataType& to);
bool would_round(const Column& values, const DataType& type);

// A strict cast that throws ComputeError where it would round. `name` is for the message.
Column cast_exactly(const Column& values, const DataType& type, std::string_view name);
ExprPtr make_exact_cast(ExprPtr value, const DataType& type);

// For a value that is put into a column. A time may be finer than the column's unit, as the
// present moment always is, and is then cut to it.
Column fit_into(const Column& values, const DataType& type, std::string_view name);
ExprPtr make_fitted(ExprPtr value, const DataType& type);

}  // namespace frazil
