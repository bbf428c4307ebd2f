// One data page of a flat column, read and decompressed. Immutable, so morsels can share it.
//
// A page stores no value for a null row. A row's *position* is its number among the stored values.
#pragma once

#include "frazil/column/column.h"
#include "frazil/io/parquet/page_header.h"

namespace frazil::parquet_io {

struct DataPage {
  size_t first_row = 0;  // In the row group.
  size_t rows = 0;
  Bitmap validity;
  Vector<uint32_t> word_positions;  // With validity: the position of every 64th row.

  // The stored values, or a placeholder when the page holds indices into the chunk's dictionary.
  Column values;
  Buffer index_runs;
  size_t index_width = 0;

  // The position of `row`, or for a null row that of the next valid one.
  uint32_t position_of(size_t row) const {
    if (!validity) return static_cast<uint32_t>(row);
    return word_positions[row / 64] +
           __builtin_popcountll(validity.word(row / 64) & low_bits(row % 64));
  }
};

DataPage read_data_page(const InputFile& file, const FlatColumn& column, Codec codec,
                        const PageHeader& header);
Column read_dictionary_page(const InputFile& file, const FlatColumn& column, Codec codec,
                            const PageHeader& header);

}  // namespace frazil::parquet_io
