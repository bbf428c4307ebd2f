// Tables and columns as text, and tables as HTML. Long ones show only rows and columns from both
// ends, within the limits of the options.
#pragma once

#include <string>

#include "frazil/column/table.h"
#include "frazil/display/print_options.h"

namespace frazil {

std::string series_text(const std::string& name, const PiecedColumn& values,
                        const PrintOptions& options);
std::string table_text(const Table& table, const PrintOptions& options);
std::string table_html(const Table& table, const PrintOptions& options);

}  // namespace frazil
