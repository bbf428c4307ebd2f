// A scan's files, read as one dataset with the columns that their paths give.
#pragma once

#include <functional>

#include "frazil/plan/narrowing.h"
#include "frazil/plan/source.h"

namespace frazil {

struct OpenedFiles {
  Schema schema;
  // One for each file. Its columns are matched with the schema's by name, and converted.
  std::vector<std::shared_ptr<const Dataset>> datasets;
  // If this is set, a dataset may be null. It opens those files, by their positions.
  std::function<std::vector<std::shared_ptr<const Dataset>>(std::span<const size_t>)> open_later =
      {};
};

// Each of `by_file` has a row for each file, and replaces a stored column of its name. A file that
// is not open yet is opened only if the query's filters on those columns let it pass.
std::shared_ptr<const Dataset> files_dataset(OpenedFiles opened,
                                             std::vector<std::pair<std::string, Column>> by_file);

}  // namespace frazil
