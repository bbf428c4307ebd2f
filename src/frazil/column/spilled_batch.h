// A batch on disk, as column_codec.h lays it out. Its shape stays in memory.
#pragma once

#include "frazil/column/batch.h"
#include "frazil/memory/spill_file.h"

namespace frazil {

class SpilledBatch {
 public:
  // The batch's columns are flat.
  SpilledBatch(const Batch& batch, std::shared_ptr<SpillFile> file);
  SpilledBatch(const SpilledBatch&) = delete;
  SpilledBatch& operator=(const SpilledBatch&) = delete;
  ~SpilledBatch() { file_->release(extent_); }

  Batch load(std::span<const DataType> types) const;
  Column load_column(size_t column, const DataType& type) const;

 private:
  std::shared_ptr<SpillFile> file_;
  SpillFile::Extent extent_;
  size_t rows_;
  // For each column and then the end, where it starts here and in the extent. Then the columns'
  // shapes.
  std::vector<uint64_t> shape_;
};

}  // namespace frazil
