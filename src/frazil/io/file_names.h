// What the name of a file says of its format and its compression.
#pragma once

#include <string>
#include <string_view>

#include "frazil/base/export.h"

namespace frazil {

struct FRAZIL_EXPORT FileName {
  explicit FileName(std::string_view path);  // It keeps no part of a URL that may be secret.

  std::string stem;
  std::string extension;  // In lower case, and not that of the compression: ".csv" for "a.CSV.gz".
  // "parquet", "csv", "ipc", "ipc_stream", "ndjson" or "json"; empty if the extension does not
  // tell.
  std::string format;
  std::string compression = "uncompressed";
};

}  // namespace frazil
