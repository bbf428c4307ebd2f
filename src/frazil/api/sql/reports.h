// The results of statements that describe tables and plans.
#pragma once

#include "frazil/api/data_frame.h"

namespace frazil::sql_frontend {

// A frame of one column.
LazyFrame listing(const std::string& name, const std::vector<std::string>& values);
LazyFrame lines_of(const std::string& name, const std::string& text);

LazyFrame describe_columns(const LazyFrame& rows);
// A row of statistics for each column, from one pass.
LazyFrame summarize(const LazyFrame& rows);

}  // namespace frazil::sql_frontend
