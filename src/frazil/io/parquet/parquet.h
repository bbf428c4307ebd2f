// Parquet files as a source and as a sink. The options are part of the public API.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "frazil/column/schema.h"

namespace frazil {

class Sink;
class Source;

struct ParquetScanOptions {
  bool glob = true;            // Expand *, ? and [...] in paths.
  bool use_statistics = true;  // Skip what the files' statistics rule out.
  std::optional<Schema> schema = {};
  std::string missing_columns = "raise";  // Or "insert".
  std::string extra_columns = "raise";    // Or "ignore".
};

struct ParquetWriteOptions {
  std::string compression = "zstd";
  std::optional<int> compression_level = {};
  bool statistics = true;
  std::optional<size_t> row_group_size = {};
  std::optional<size_t> data_page_size = {};
  bool mkdir = false;
};

// Each path is a file, a folder or a glob.
std::shared_ptr<const Source> parquet_source(std::vector<std::string> paths,
                                             ParquetScanOptions options);
std::shared_ptr<const Sink> parquet_sink(std::filesystem::path path, ParquetWriteOptions options);

}  // namespace frazil
