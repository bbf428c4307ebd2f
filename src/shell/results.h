// Writes a query's rows to standard output as they come.
#pragma once

#include "frazil/api/data_frame.h"

namespace frazil::shell {

inline const std::vector<std::string> kOutputFormats{"table", "csv", "json", "ndjson", "markdown"};

struct Output {
  std::string format;
  // A longer table shows its first and last rows. The other formats have all.
  size_t table_rows = 40;
};

QueryOptions stoppable();
void print_rows(const LazyFrame& rows, const Output& output);

// The rows in types that the format can hold. For CSV, nested values become JSON.
LazyFrame writable_as(const std::string& format, const LazyFrame& rows);

}  // namespace frazil::shell
