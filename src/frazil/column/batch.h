// The unit that flows between operators: a few thousand rows of columns in any form.
// It carries its own row count, because it may have no columns.
#pragma once

#include "frazil/base/export.h"
#include "frazil/column/column.h"

namespace frazil {

struct FRAZIL_EXPORT Batch {
  size_t rows = 0;
  std::vector<Column> columns;

  static Batch empty(std::span<const DataType> types);

  // Calls take() on each column. Indexed columns that shared their indices still share them.
  Batch take(const Indices& indices, const Bitmap& validity = {}) const;
  Batch slice(size_t offset, size_t count) const;
  Batch select(std::span<const size_t> positions) const;
  size_t byte_size() const;
  // The size of a compact copy of these flat columns. Unlike byte_size(), it leaves out the parts
  // of shared buffers that the rows do not use.
  size_t value_bytes() const;
};

FRAZIL_EXPORT std::vector<DataType> types_of(std::span<const Column> columns);

// Calls compact() on each column.
FRAZIL_EXPORT Batch compacted(Batch batch);

// Concatenates the batches into one whose columns are compact; see compact().
FRAZIL_EXPORT Batch concat_batches(std::span<const DataType> types, std::span<const Batch> batches);

}  // namespace frazil
