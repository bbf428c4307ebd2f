// Reads the indexes that a row group may have: each chunk's page index and its Bloom filter.
// They only save work, so one that is malformed is taken for missing.
#pragma once

#include "frazil/io/parquet/footer.h"
#include "frazil/plan/group_indexes.h"

namespace frazil::parquet_io {

// Where a data page starts, in the file and among the group's rows.
struct PagePlace {
  size_t offset = 0;
  size_t first_row = 0;
};

// Empty if the chunk has no sound offset index.
Vector<PagePlace> read_page_places(const InputFile& file, const ChunkLocation& chunk, size_t rows);

// Columns are the layout's fields. The caller fills in the morsels. `footer` outlives the result.
GroupIndexes indexes_of_group(const Footer& footer, size_t group);

}  // namespace frazil::parquet_io
