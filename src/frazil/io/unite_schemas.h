// One schema for a scan over many files, whose columns are matched by name.
#pragma once

#include <optional>

#include "frazil/column/schema.h"

namespace frazil {

struct FileSchema {
  const std::string& path;
  const Schema& schema;
};

struct SchemaRules {
  std::optional<Schema> declared;  // Otherwise the first file names the columns.
  bool insert_missing = false;
  bool ignore_extra = false;

  // From the scan's keywords. Throws ArgumentError.
  static SchemaRules parse(std::optional<Schema> declared, std::string_view missing_columns,
                           std::string_view extra_columns);
};

// Each file's type for a column is the result's, but for Null in some places: a file that saw no
// value never decides a type. Any other difference is an error that names both sides.
Schema unite_schemas(std::span<const FileSchema> files, const SchemaRules& rules);

}  // namespace frazil
