// An option of the wrong Python type is refused where it is written, and not when the query runs.
#pragma once

#include "binding/module.h"
#include "frazil/syntax/options.h"

namespace frazil::binding {

// As to_options(), with a bool as the number that it is in Python. They raise ArgumentTypeError.
Options to_function_options(nb::handle options, const std::string& function);
Options to_step_options(nb::handle options, const std::string& step);

}  // namespace frazil::binding
