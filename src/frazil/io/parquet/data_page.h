// One data page of a leaf, with its levels read. Immutable, so morsels can share it.
//
// A page stores no value for a null or an empty list. A value's *position* is its number among the
// stored ones.
#pragma once

#include "frazil/column/column.h"
#include "frazil/io/parquet/large_dictionary.h"
#include "frazil/io/parquet/page_header.h"
#include "frazil/io/parquet/plain_blocks.h"

namespace frazil::parquet_io {

// Where a chunk's pages come from. The file and the column outlive the pages.
struct PageSource {
  const InputFile& file;
  const FlatColumn& column;
  Codec codec;
  size_t large_bytes;  // A larger page is decompressed in blocks, as its values are read.
  size_t block_bytes;
  size_t large_dictionary_bytes;  // A larger dictionary of strings stays on disk.

  bool is_large(const PageHeader& header) const;
};

struct DataPage {
  size_t offset = 0;     // In the file.
  size_t first_row = 0;  // In the row group.
  size_t rows = 0;       // That start in it.
  size_t level_count = 0;
  Buffer repetitions;  // For a RunReader, where the leaf has such levels.
  Buffer definitions;

  // Outside lists, each row is one value or a null.
  Bitmap validity;
  Vector<uint32_t> word_positions;  // With validity: the position of every 64th row.

  // The stored values take one of three forms: decoded, indices into the chunk's dictionary, or
  // blocks that each reader decodes for itself.
  size_t value_count = 0;
  Column values;
  Buffer index_runs;
  size_t index_width = 0;
  std::function<std::unique_ptr<PlainBlocks>()> blocks;

  // The position of `row`, or for a null row that of the next valid one.
  uint32_t position_of(size_t row) const {
    if (!validity) return static_cast<uint32_t>(row);
    return word_positions[row / 64] +
           __builtin_popcountll(validity.word(row / 64) & low_bits(row % 64));
  }
};

DataPage read_data_page(const PageSource& source, const PageHeader& header);
// The rows that start in a page of a leaf within lists. It decompresses little more than the
// levels.
size_t count_page_rows(const PageSource& source, const PageHeader& header);
Column read_dictionary_page(const PageSource& source, const PageHeader& header);
LargeDictionary read_large_dictionary(const PageSource& source, const PageHeader& header);

}  // namespace frazil::parquet_io
