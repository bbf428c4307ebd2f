// The unit that flows between operators: a few thousand rows of columns in any form.
// It carries its own row count, because it may have no columns.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

struct Batch {
  size_t rows = 0;
  std::vector<Column> columns;

  static Batch empty(std::span<const DataType> types);

  // As take() on each column. Columns that share their indices still do afterwards.
  Batch take(const Indices& indices, const Bitmap& validity = {}) const;
  Batch slice(size_t offset, size_t count) const;
  Batch select(std::span<const size_t> positions) const;
  size_t byte_size() const;
  // For flat columns: what a copy would take, however much the buffers that they share hold.
  size_t value_bytes() const;
};

std::vector<DataType> types_of(std::span<const Column> columns);

// As compact() on each column.
Batch compacted(Batch batch);

// One compact batch.
Batch concat_batches(std::span<const DataType> types, std::span<const Batch> batches);

}  // namespace frazil
