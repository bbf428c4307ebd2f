// Tells whether a number in decimal notation keeps its value in a type.
#pragma once

#include <optional>
#include <string_view>

#include "frazil/column/builder.h"

namespace frazil {

// Whether the float nearest to an integer is that integer, or prints as it. `digits` may have a
// sign.
bool integer_survives_as_float(std::string_view digits, const DataType& type);

// Appends a number such as "-1.50e3" to a builder of any numeric type. False, with no effect, if it
// is out of range or would lose a digit. Only a fraction or an exponent may round, to a float.
bool append_exact_number(ColumnBuilder& out, std::string_view number);

}  // namespace frazil
