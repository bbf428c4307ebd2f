// Conversion between types: the function "cast", for code that has a column rather than an
// expression.
#pragma once

#include "frazil/base/export.h"
#include "frazil/column/scalar.h"

namespace frazil {

// Takes any form. A value that does not convert is an error if `strict`, and else null.
FRAZIL_EXPORT Column cast_column(const Column& column, const DataType& type, bool strict = true);

// The value as `type`, if converting it back gives the same value.
FRAZIL_EXPORT std::optional<Scalar> convert_exactly(const Scalar& value, const DataType& type);

// A flat column as `type`, null where converting back would not give the same value.
FRAZIL_EXPORT Column convert_exactly(const Column& column, const DataType& type);

}  // namespace frazil
