// A batch on disk, as its raw buffers. Its shape stays in memory, so there is no format to parse.
#pragma once

#include "frazil/column/batch.h"
#include "frazil/memory/spill_file.h"

namespace frazil {

class SpilledBatch {
 public:
  // The batch's columns are flat.
  SpilledBatch(const Batch& batch, std::shared_ptr<SpillFile> file);

  Batch load(std::span<const DataType> types) const;

 private:
  std::shared_ptr<SpillFile> file_;
  SpillFile::Extent extent_;
  size_t rows_;
  std::vector<size_t> shape_;  // Counts and buffer sizes, in the order of writing.
};

}  // namespace frazil
