// One schema for a scan over many files, whose columns are matched by name.
#pragma once

#include <unordered_set>

#include "frazil/column/column.h"
#include "frazil/io/scan_options.h"

namespace frazil {

struct FileSchema {
  const std::string& path;
  const Schema& schema;
};

struct SchemaRules {
  explicit SchemaRules(const ScanOptions& options);  // Throws ArgumentError.

  std::optional<Schema> declared;  // Otherwise the first file names the columns.
  bool merge;
  bool insert_missing;
  bool ignore_extra;
  bool may_widen;
  bool is_widened;
  ScanCastOptions casts;
  std::optional<std::unordered_set<std::string>> read_columns;  // The others may differ, or lack.
  std::vector<std::string> partition_columns;                   // A file may have these or not.
};

// Whether `value` is `lenient`, rather than `strict`. Throws ArgumentError for any other.
bool parse_policy(std::string_view keyword, std::string_view value, std::string_view lenient,
                  std::string_view strict = "raise");

// Where a file's type is Null because it had no values, the other files decide the type. Any other
// difference that the rules do not allow is an error that names both files.
Schema unite_schemas(std::span<const FileSchema> files, const SchemaRules& rules);

// Casts a file's column to the scan's type, matching struct fields by name. Throws ComputeError for
// a value that the cast to a float or to a finer time unit would change.
Column conform(const Column& column, const DataType& type);

}  // namespace frazil
