// Parquet's PLAIN encoding, in which data pages, dictionaries and statistics hold their values.
#pragma once

#include "frazil/column/column.h"
#include "frazil/io/parquet/format.h"

namespace frazil::parquet_io {

// Whether decode_plain() can turn the column's physical type into its logical one.
bool can_decode_plain(const FlatColumn& column);

// A flat column of `count` values, which shares `bytes` where it can. Those lie in an allocated
// buffer that nothing else reads: values may be moved within it to align them.
Column decode_plain(const FlatColumn& column, const Buffer& bytes, size_t count);

// The stored value of a Datetime, from twelve bytes: the nanoseconds of a day, and its Julian
// number.
int64_t int96_ticks(const void* bytes, const DataType& type, bool may_truncate);

}  // namespace frazil::parquet_io
