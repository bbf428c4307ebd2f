// What the scans of all formats share: finding the files, and reading them as one, with the
// columns that their paths give.
#pragma once

#include "frazil/fs/input_file.h"
#include "frazil/io/scan/files_dataset.h"
#include "frazil/io/scan/unite_schemas.h"

namespace frazil {

// Opens a scan's files, of which there is at least one.
using OpenFiles = std::function<OpenedFiles(std::span<const ScanFile>, const SchemaRules&)>;

std::shared_ptr<const Source> file_source(std::string format, std::vector<Input> inputs,
                                          ScanOptions options, OpenFiles open_files);

// For the text formats, in which a folder's name is not taken for a partition by default.
inline void leave_hive_off_unless_asked(ScanOptions& options) {
  if (!options.hive_partitioning && options.hive_schema.empty()) options.hive_partitioning = false;
}

using OpenFile = std::function<std::shared_ptr<const FileDataset>(const ScanFile&)>;

// For formats whose files store their own schema. Unless schemas are merged, only the first file is
// opened at once, and the others when it is known that the query reads them.
OpenFiles open_each(OpenFile open);

}  // namespace frazil
