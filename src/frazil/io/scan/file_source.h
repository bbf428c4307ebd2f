// What the scans of all formats share: finding the files, and reading them as one, with the
// columns that their paths give.
#pragma once

#include "frazil/io/file/input_file.h"
#include "frazil/io/scan/unite_schemas.h"
#include "frazil/plan/source.h"

namespace frazil {

struct OpenedFiles {
  Schema schema;
  // One for each file. Its columns are matched with the schema's by name, and converted.
  std::vector<std::shared_ptr<const Dataset>> datasets;
};

// Takes one file at least.
using OpenFiles = std::function<OpenedFiles(std::span<const ScanFile>, const SchemaRules&)>;

std::shared_ptr<const Source> file_source(std::string format, std::vector<Input> inputs,
                                          ScanOptions options, OpenFiles open_files);

// For formats whose files state their own schema. A damaged file in a partition fails only the
// queries that reach it.
OpenedFiles open_each(std::span<const ScanFile> files, const SchemaRules& rules,
                      const std::function<std::shared_ptr<const Dataset>(const ScanFile&)>& open);

}  // namespace frazil
