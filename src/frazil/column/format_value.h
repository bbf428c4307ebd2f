// One value as text, for tables, plans and messages.
#pragma once

#include <string>

#include "frazil/column/column.h"

namespace frazil {

// As a table's cell shows it, for a column of any form.
std::string format_value(const Column& column, size_t row);

}  // namespace frazil
