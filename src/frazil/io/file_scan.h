// A scan of files as the user asked for it, which a serialised plan can hold.
#pragma once

#include <variant>

#include "frazil/io/scan_options.h"

namespace frazil {

class Options;
class Source;

struct FileScan {
  std::string format;  // "parquet", "ipc", "csv", "ndjson", "json" or "lines".
  std::vector<Input> inputs;
  ScanOptions scan;
  std::variant<std::monostate, CsvOptions, JsonOptions, LinesOptions> text = {};
};

std::shared_ptr<const Source> file_scan_source(FileScan scan);
// From what that source's recipe() gave. `over` adds to its storage options, or replaces them.
std::shared_ptr<const Source> file_scan_source(const Options& recipe, const StorageOptions& over);

// Takes what may be secret out of the storage options in a recipe of any source, and returns all
// the options if there was any such.
StorageOptions take_secrets(Options& recipe);

}  // namespace frazil
