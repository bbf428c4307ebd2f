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
// From what that source's recipe() gave.
std::shared_ptr<const Source> file_scan_source(const Options& recipe);

}  // namespace frazil
