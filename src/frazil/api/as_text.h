// Values of any type as text that loses nothing, for reports and for formats without that type.
#pragma once

#include "frazil/api/expr.h"

namespace frazil {

// Nested values become JSON, bytes hexadecimal digits, and durations ISO 8601.
FRAZIL_EXPORT Expr as_text(const Expr& values, const DataType& type);

// The values in a type that JSON can hold: bytes, at any depth, become hexadecimal digits.
FRAZIL_EXPORT Expr without_bytes(const Expr& values, const DataType& type);

}  // namespace frazil
