// Tells the format of a scan's files, and how they are laid out, from the first of them.
#pragma once

#include <span>

#include "frazil/base/export.h"
#include "frazil/io/scan_options.h"

namespace frazil {

struct DetectedFormat {
  // "parquet", "ipc", "csv", "ndjson" or "json". From their extensions, also "avro", "excel" and
  // "ods", which only Python reads.
  std::string format;
  bool is_folder = false;  // Set only for text, whose folders are not partitions by default.
};

// The extension of Parquet or IPC decides alone. Otherwise the first bytes do, and for text that
// could be either CSV or JSON, the extension. A pipe keeps its bytes for the scan that follows.
FRAZIL_EXPORT DetectedFormat detect_format(std::span<const Input> inputs, const ScanOptions& scan);

// What is known of a scan's files without reading their rows.
struct FilesLayout {
  std::string format;
  size_t files = 0;
  std::optional<size_t> bytes = {};  // None for a pipe.
  // From the first file's rows and size. None where that would only be a guess.
  std::optional<size_t> estimated_rows = {};
  // Names and values, for the first file: its dialect, or its row groups.
  std::vector<std::pair<std::string, std::string>> details = {};
};

FRAZIL_EXPORT FilesLayout inspect_layout(std::span<const Input> inputs, const ScanOptions& scan,
                                         const CsvOptions& csv = {});

}  // namespace frazil
