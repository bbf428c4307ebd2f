// One column of one morsel, read in ascending windows by one thread.
#pragma once

#include "frazil/io/parquet/chunk.h"

namespace frazil::parquet_io {

class ColumnReader {
 public:
  virtual ~ColumnReader() = default;
  // Where the window must end, after at least one row, for each leaf to decode to about its number
  // of bytes. A leaf with SIZE_MAX is not looked at.
  virtual size_t fit(RowRange window, std::span<const size_t> leaf_bytes) = 0;
  // Reads the selected `rows`, which count from the window's start, or all rows if that is null.
  virtual Column read(RowRange window, const Indices* rows) = 0;
  // Ends the reading, and leaves what later morsels can use.
  virtual void hand_over() = 0;
};

// For a leaf outside lists. It touches only the pages that hold a row that is asked for.
std::unique_ptr<ColumnReader> flat_column_reader(Chunk& chunk, RowRange morsel);

}  // namespace frazil::parquet_io
