// Reads the indexes that a row group may have: each chunk's page index and its Bloom filter.
// They only save work, so one that is malformed is taken for missing.
#pragma once

#include "frazil/io/parquet/chunk.h"
#include "frazil/io/parquet/footer.h"
#include "frazil/plan/group_indexes.h"

namespace frazil::parquet_io {

// Empty if the chunk has no sound offset index.
Vector<PagePlace> read_page_places(const InputFile& file, const ChunkLocation& chunk, size_t rows);

// Likewise for a remote chunk outside lists, if that takes no request. Its reader can then go
// straight to a page, where it would otherwise have to fetch all headers before it.
Vector<PagePlace> fetched_page_places(const Footer& footer, size_t group, size_t leaf,
                                      const ChunkLocation& chunk);

// Columns are the layout's fields. The caller fills in the morsels. `footer` outlives the result.
GroupIndexes indexes_of_group(const Footer& footer, size_t group);

}  // namespace frazil::parquet_io
