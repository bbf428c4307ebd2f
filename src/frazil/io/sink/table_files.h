// Writes new data files for a Delta or Iceberg table. They are not part of the table until its
// library commits them, so each goes straight to its place, and the caller removes them on failure.
#pragma once

#include "frazil/base/export.h"
#include "frazil/io/sink_options.h"
#include "frazil/plan/sink.h"

namespace frazil {

// One leaf of the Parquet schema, over a whole file.
struct LeafSummary {
  size_t entries = 0;
  size_t nulls = 0;
  size_t bytes = 0;
  // The least and greatest value, in Parquet's plain encoding. None if there are no values, or if a
  // NaN or a long string is among them.
  std::optional<std::pair<std::string, std::string>> bounds = {};
};

struct TableFile {
  size_t rows = 0;
  size_t bytes = 0;
  std::vector<LeafSummary> leaves = {};
};

struct TableFileOptions {
  struct Place {
    std::string path;
    std::shared_ptr<const FileSystem> host = {};  // See file_system_for().
  };

  // That many last columns are not stored. A file ends wherever one of them changes.
  size_t key_count = 0;
  // A file also ends at about this size.
  std::optional<size_t> target_bytes = {};
  // Its `arrow_schema` is required. It has the stored columns by position, with their names in the
  // files and their field ids, and says which may be null. Times of day are in microseconds.
  ParquetWriteOptions parquet = {};
  StorageOptions storage_options = {};
  // Names each file, one at a time, before it is created. `keys` has one row.
  std::function<Place(const Table& keys)> place_file = {};
  // Gets all files, in the order in which they were named, once all are published.
  std::function<void(std::vector<TableFile>)> on_finished = {};
};

FRAZIL_EXPORT std::shared_ptr<const Sink> table_files_sink(TableFileOptions options);

}  // namespace frazil
