// A table's Parquet files, each as a dataset with the table's present columns.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "frazil/io/lake/field_mapping.h"
#include "frazil/io/parquet/parquet_files.h"

namespace frazil::lake {

// One-row values for the columns that a file may leave to its partition, by their field ids.
using PartitionRow = std::map<int32_t, Column>;

// Thread-safe.
class FileMapper {
 public:
  explicit FileMapper(std::shared_ptr<const LakeSchema> schema) : schema_(std::move(schema)) {}

  const LakeSchema& schema() const { return *schema_; }
  std::shared_ptr<const FileDataset> mapped(const ParquetFile& file,
                                            PartitionRow partition = {}) const;

 private:
  std::shared_ptr<const FieldMapping> mapping_of(const ParquetFile& file) const;

  std::shared_ptr<const LakeSchema> schema_;
  mutable std::mutex mutex_;
  mutable std::deque<
      std::pair<std::shared_ptr<const parquet_io::FileLayout>, std::shared_ptr<const FieldMapping>>>
      recent_;
};

}  // namespace frazil::lake
