// The encodings that we write: PLAIN, and the runs that run_reader.h describes. Columns are flat
// and have no nulls.
#pragma once

#include <optional>

#include "frazil/column/column.h"
#include "frazil/io/parquet/format.h"
#include "frazil/io/varint.h"

namespace frazil::parquet_io {

using Bytes = Vector<uint8_t>;

// `values` lie in an allocated buffer. `width` is in bits.
void append_runs(Bytes& out, std::span<const uint32_t> values, size_t width);
// Booleans are bit-packed, so all those of one page must come in one call.
void append_plain(Bytes& out, const Column& values, const FlatColumn& column);

struct Dictionary {
  Column values;
  Vector<uint32_t> indices;
};
// None where the values repeat too little to gain from one.
std::optional<Dictionary> make_dictionary(std::span<const Column> pieces);
// A dictionary of exactly `labels`, in their order. They must include every value of the pieces.
Dictionary dictionary_of(const Column& labels, std::span<const Column> pieces);

}  // namespace frazil::parquet_io
