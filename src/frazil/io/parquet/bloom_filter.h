// Parquet's split-block Bloom filters, which tell that a chunk lacks a value.
//
// A value's hash picks one block of 32 bytes, and a bit in each of its eight words. We test blocks
// ourselves, since libparquet loads a whole filter, which is a megabyte for a million values.
#pragma once

#include "frazil/fs/input_file.h"
#include "frazil/io/parquet/value_encoder.h"

namespace frazil::parquet_io {

// Whether equal values of the column are sure to be stored as equal bytes, so that filters serve
// it.
bool suits_bloom_filter(const FlatColumn& column);

// A header and the blocks, for about one false match in a hundred. The pieces have no nulls.
Bytes make_bloom_filter(std::span<const Column> pieces, const FlatColumn& column);

// False if the filter at `offset` proves that the chunk has none of `values`, which have no nulls.
bool bloom_filter_admits(const InputFile& file, size_t offset, const FlatColumn& column,
                         const Column& values);

}  // namespace frazil::parquet_io
