// A batch on disk, in the format of column_codec.h. There may be millions of these, so even the
// metadata is on disk. The extent holds, in order:
//   an index  for each column, and for the end, its offset in the shapes and in the values
//   shapes    of all columns
//   values    of all columns
#pragma once

#include "frazil/column/batch.h"
#include "frazil/memory/spill_file.h"

namespace frazil {

class SpilledBatch {
 public:
  // The batch's columns are flat.
  SpilledBatch(const Batch& batch, std::shared_ptr<SpillFile> file);
  SpilledBatch(SpilledBatch&&) noexcept = default;
  SpilledBatch& operator=(SpilledBatch&& other) noexcept;
  ~SpilledBatch();

  // `types` and `rows` are those of the whole batch.
  Batch load(std::span<const DataType> types, size_t rows) const;
  Batch load(std::span<const DataType> types, size_t rows, std::span<const size_t> columns) const;

 private:
  friend class SpillNotes;

  SpilledBatch() = default;

  std::shared_ptr<SpillFile> file_;
  SpillFile::Extent extent_;
  size_t shape_bytes_ = 0;
};

}  // namespace frazil
