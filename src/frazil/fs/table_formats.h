// Delta, Iceberg and Hudi keep the files of deleted rows and of failed writes in a table's folder.
// Only their logs say which files count, so a scan must not simply read them all.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frazil/base/export.h"

namespace frazil {

// The format whose log has a file of this name, relative to a table's folder.
std::optional<std::string> table_format_of_entry(std::string_view name);

// The names in a folder; none if it is missing.
using ListNames = std::function<std::vector<std::string>(const std::string& folder)>;

// Throws ComputeError if any of these files, which a folder or a glob gave, is a table's data file.
// Their paths are absolute, or URLs.
FRAZIL_EXPORT void refuse_files_of_tables(std::span<const std::string> paths,
                                          const ListNames& list);

}  // namespace frazil
