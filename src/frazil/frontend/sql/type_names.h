// SQL's names for types, in both directions.
#pragma once

#include <map>

#include "frazil/column/data_type.h"

namespace frazil::sql_frontend {

// By lower-case name, the types that need no parameters.
const std::map<std::string, DataType>& simple_types();

// As DESCRIBE and typeof show it: "BIGINT[]".
FRAZIL_EXPORT std::string type_name(const DataType& type);

}  // namespace frazil::sql_frontend
