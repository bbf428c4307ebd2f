// One column of one morsel, read in ascending windows by one thread.
#pragma once

#include "frazil/io/parquet/chunk.h"

namespace frazil::parquet_io {

class ColumnReader {
 public:
  virtual ~ColumnReader() = default;
  // Reads the selected `rows`, which count from the window's start, or all rows if that is null.
  virtual Column read(RowRange window, const Indices* rows) = 0;
};

// Our own decoder. It touches only the pages that hold a row that is asked for.
std::unique_ptr<ColumnReader> flat_column_reader(Chunk& chunk, RowRange morsel);

}  // namespace frazil::parquet_io
