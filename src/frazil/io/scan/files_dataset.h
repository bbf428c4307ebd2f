// A scan's files, read as one dataset with the columns that their paths give.
#pragma once

#include <functional>

#include "frazil/plan/file_dataset.h"
#include "frazil/plan/narrowing.h"

namespace frazil {

using FileDatasets = std::vector<std::shared_ptr<const FileDataset>>;

struct OpenedFiles {
  Schema schema;
  // One for each file. Its columns are matched with the schema's by name, and converted.
  FileDatasets datasets;
  // If this is set, entries of `datasets` may be null. It opens the files at the given positions,
  // and checks the named columns against the schema.
  std::function<FileDatasets(std::span<const size_t>, const std::vector<std::string>&)> open_later =
      {};
};

// `by_file` holds the columns that are constant within a file, such as partition keys, with a row
// for each file. They replace stored columns of the same names. A file that is not open yet is
// opened only if it passes the query's filters on those columns, and the query's slice reaches it.
std::shared_ptr<const Dataset> files_dataset(OpenedFiles opened,
                                             std::vector<std::pair<std::string, Column>> by_file);

// Those of `count` files or folders that may pass the filters of a scan with this schema.
Indices passing_files(const Scan& scan, const Schema& schema, size_t count,
                      std::vector<std::pair<std::string, Column>> by_file);

}  // namespace frazil
