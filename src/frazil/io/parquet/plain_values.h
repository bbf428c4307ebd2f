// Parquet's PLAIN encoding, in which data pages, dictionaries and statistics hold their values.
#pragma once

#include "frazil/column/column.h"
#include "frazil/io/parquet/format.h"

namespace frazil::parquet_io {

// Whether decode_plain() can turn the column's physical type into its logical one.
bool can_decode_plain(const FlatColumn& column);

// Decodes `count` values to a flat column, without a copy where it can. `bytes` must be a padded
// buffer that nothing else reads, since values may be moved within it to align them.
Column decode_plain(const FlatColumn& column, const Buffer& bytes, size_t count);

}  // namespace frazil::parquet_io
