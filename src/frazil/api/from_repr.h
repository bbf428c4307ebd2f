// Frames and series from the text that they print as, here or in DuckDB.
#pragma once

#include <string_view>
#include <variant>

#include "frazil/api/data_frame.h"
#include "frazil/base/export.h"

namespace frazil {

// Throws ArgumentError for text that shows neither, and NotImplementedError for a nested type.
FRAZIL_EXPORT std::variant<DataFrame, Series> from_repr(std::string_view text);

}  // namespace frazil
