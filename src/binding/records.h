// Rows that are dicts, tuples or named tuples, taken apart into their fields.
#pragma once

#include "binding/python_values.h"

namespace frazil::binding {

bool is_named_tuple(nb::handle value);

// The values of each field of dicts or tuples. A dict's keys are added to `names` if `discover`;
// a tuple fills them in order, unless it has their names.
std::vector<PythonValues> split_fields(const PythonValues& records, std::vector<std::string>& names,
                                       bool discover);

}  // namespace frazil::binding
