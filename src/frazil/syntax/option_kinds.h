// Whether a value is of the kind that its option declares.
#pragma once

#include "frazil/syntax/declared_options.h"

namespace frazil {

// Throws ArgumentError if it is not.
FRAZIL_EXPORT void check_option_kind(const OptionSpec& spec, const Option& option);

}  // namespace frazil
