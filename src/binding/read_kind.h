// Reading the Python values of one kind, which is not nested.
#pragma once

#include "binding/python_values.h"

namespace frazil::binding {

// A column that is null wherever the value is of another kind. Its type is `wanted` where the
// values can be read straight into that, and else the kind's own. A value that does not fit raises
// if `strict`, and is else null.
Column read_kind(const PythonValues& values, Kind kind, const DataType& wanted, bool strict);

// The type in which the datetimes or durations lose no digits: `usual`, or it with a finer unit.
DataType with_exact_unit(const PythonValues& values, const DataType& usual);

// The commonest input in one pass: a list that is all int (of 64 bits), all float or all str.
// Gives no column for anything else.
Column read_uniform_list(nb::handle items);

[[noreturn]] void refuse_value(nb::handle value, const DataType& type);

}  // namespace frazil::binding
