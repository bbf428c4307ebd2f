// Parquet files one by one, for scans that match the files' columns by rules of their own.
#pragma once

#include <functional>

#include "frazil/fs/input_file.h"
#include "frazil/io/parquet/file_layout.h"
#include "frazil/plan/file_dataset.h"

namespace frazil {

struct ParquetFile {
  std::string path;
  // Its readers and bounds take any position among the layout's fields for a column.
  std::shared_ptr<const FileDataset> dataset;
  std::shared_ptr<const parquet_io::FileLayout> layout;  // Mostly one object for equal layouts.
};

// Thread-safe. The files that one of these opens share a scan's allowance of memory.
using OpenParquet = std::function<ParquetFile(const ScanFile&)>;
OpenParquet parquet_opener(const parquet_io::Int96Rules& int96);

}  // namespace frazil
