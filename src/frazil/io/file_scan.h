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
// Rebuilds a source from its recipe(). `over` adds to the stored storage options, or overrides
// them.
std::shared_ptr<const Source> file_scan_source(const Options& recipe, const StorageOptions& over);

// Removes the storage options that may be secret from a source's recipe. Returns the complete
// options if it removed any, and else none.
StorageOptions take_secrets(Options& recipe);

}  // namespace frazil
