// Queries that start from files. docs/files.md describes the formats and their options.
#pragma once

#include "frazil/api/data_frame.h"
#include "frazil/base/export.h"
#include "frazil/io/scan_options.h"

namespace frazil {

// One file, folder, glob or URL, or several; or bytes in memory.
class Inputs {
 public:
  // NOLINTBEGIN(*-explicit-constructor): arguments should read as themselves
  template <std::convertible_to<std::filesystem::path> Path>
  Inputs(const Path& path) : Inputs(std::vector<std::filesystem::path>{path}) {}
  Inputs(std::initializer_list<std::filesystem::path> paths) : Inputs(std::vector(paths)) {}
  template <std::convertible_to<std::filesystem::path> Path>
  Inputs(const std::vector<Path>& paths) {
    for (const Path& path : paths) items_.push_back({std::filesystem::path(path).string()});
  }
  Inputs(Input input) : items_{std::move(input)} {}
  Inputs(std::vector<Input> inputs) : items_(std::move(inputs)) {}
  // NOLINTEND(*-explicit-constructor)

  const std::vector<Input>& items() const { return items_; }

 private:
  std::vector<Input> items_;
};

// These two tell the format from the first file. The folders within a folder are partitions. JSON
// takes those of the options for CSV that it has too.
FRAZIL_EXPORT LazyFrame scan(const Inputs& inputs, const ScanOptions& options = {},
                             const CsvOptions& csv = {});
FRAZIL_EXPORT DataFrame read(const Inputs& inputs, const ScanOptions& options = {},
                             const CsvOptions& csv = {});

FRAZIL_EXPORT LazyFrame scan_parquet(const Inputs& inputs, const ScanOptions& scan = {});
FRAZIL_EXPORT LazyFrame scan_ipc(const Inputs& inputs,
                                 const ScanOptions& scan = {});  // Files or streams.
FRAZIL_EXPORT LazyFrame scan_csv(const Inputs& inputs, const CsvOptions& options = {},
                                 const ScanOptions& scan = {});
FRAZIL_EXPORT LazyFrame scan_ndjson(const Inputs& inputs, const JsonOptions& options = {},
                                    const ScanOptions& scan = {});
FRAZIL_EXPORT LazyFrame scan_json(const Inputs& inputs, const JsonOptions& options = {},
                                  const ScanOptions& scan = {});

FRAZIL_EXPORT LazyFrame scan_lines(const Inputs& inputs, const LinesOptions& options = {},
                                   const ScanOptions& scan = {});

FRAZIL_EXPORT DataFrame read_parquet(const Inputs& inputs, const ScanOptions& scan = {});
FRAZIL_EXPORT DataFrame read_ipc(const Inputs& inputs, const ScanOptions& scan = {});
FRAZIL_EXPORT DataFrame read_ipc_stream(const Inputs& inputs, const ScanOptions& scan = {});
FRAZIL_EXPORT DataFrame read_csv(const Inputs& inputs, const CsvOptions& options = {},
                                 const ScanOptions& scan = {});
FRAZIL_EXPORT DataFrame read_ndjson(const Inputs& inputs, const JsonOptions& options = {},
                                    const ScanOptions& scan = {});
FRAZIL_EXPORT DataFrame read_json(const Inputs& inputs, const JsonOptions& options = {},
                                  const ScanOptions& scan = {});

FRAZIL_EXPORT DataFrame read_lines(const Inputs& inputs, const LinesOptions& options = {},
                                   const ScanOptions& scan = {});

// The key-value pairs in the footer of the first file.
FRAZIL_EXPORT std::map<std::string, std::string> read_parquet_metadata(
    const Inputs& inputs, const ScanOptions& scan = {});

}  // namespace frazil
