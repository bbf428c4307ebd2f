// A batch on disk. Its shape stays in memory, so there is no format to parse. Buffers are written
// as they are, but for strings, which go as sizes and bytes, and 64-bit integers that lie close
// together, which go as 32-bit distances.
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
  // For each column and then the end, where it starts here and in the extent. Then counts and
  // buffer sizes, in the order of writing.
  std::vector<size_t> shape_;
};

}  // namespace frazil
