// How a frame's columns are described in a Parquet file, as they are or as `arrow_schema` says.
#pragma once

#include <arrow/type_fwd.h>

#include <optional>

#include "frazil/column/schema.h"
#include "frazil/io/parquet/levels.h"

namespace frazil::parquet_io {

struct WrittenSchema {
  Schema schema;  // What columns are converted to first.
  // For libparquet to map: categories are their labels, and 128-bit integers bytes.
  std::shared_ptr<arrow::Schema> stored;
  std::vector<Nullability> nullability;
  std::string message;  // The Arrow schema that readers should restore.
};

// `given` is from describe_arrow_schema(). Throws if it does not describe the frame.
WrittenSchema written_schema(const Schema& frame, const std::optional<std::string>& given);
// For a data file of a Delta or Iceberg table. `given` has the frame's types, but for Int64 in the
// place of times of day. Its fields match by position, and keep their own names.
WrittenSchema table_file_schema(const Schema& frame, const std::string& given);

}  // namespace frazil::parquet_io
