// The levels and values of one leaf of a nested column, read in ascending runs of whole rows. A row
// may span any number of pages.
#pragma once

#include "frazil/io/parquet/page_values.h"

namespace frazil::parquet_io {

struct LeafRows {
  size_t level_count = 0;
  Vector<uint8_t> repetitions;  // Empty where the leaf has no such levels.
  Vector<uint8_t> definitions;
  Column values;  // The stored ones.
};

class LeafReader {
 public:
  explicit LeafReader(Chunk& chunk) : chunk_(chunk), column_(chunk.column()), values_(chunk) {}

  // As ColumnReader has them.
  size_t fit(RowRange window, size_t bytes);
  LeafRows read(RowRange rows);
  void hand_over() { values_.hand_over(); }

 private:
  void turn_to(const Chunk::Entry& entry);
  void seek(size_t row);
  size_t start_of(size_t row) const;
  size_t rows_within(size_t levels) const;
  void read_levels(size_t end, LeafRows& rows, std::vector<Column>& parts);

  Chunk& chunk_;
  const FlatColumn& column_;
  Chunk::ReadPages ahead_;
  bool was_read_ = false;  // Since the last fit(). A filter may skip a column for long.

  Chunk::Entry entry_{};
  std::shared_ptr<const DataPage> page_;
  RunReader repetitions_;
  RunReader definitions_;
  PageValues values_;
  // The next level and value within the page, and the next row to start.
  size_t level_ = 0;
  size_t position_ = 0;
  size_t row_ = 0;
};

}  // namespace frazil::parquet_io
