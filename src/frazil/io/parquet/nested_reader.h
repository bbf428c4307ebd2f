// Reads lists, arrays, maps and structs, by assembling them from their leaves' levels and values.
#pragma once

#include "frazil/io/parquet/column_reader.h"
#include "frazil/io/parquet/file_layout.h"

namespace frazil::parquet_io {

// `field` lies outside all lists, and `chunks` are those of its leaves. All outlive the reader. It
// gives the field's decoded type.
std::unique_ptr<ColumnReader> nested_column_reader(const FileLayout& layout,
                                                   const StoredField& field,
                                                   std::span<Chunk* const> chunks);

}  // namespace frazil::parquet_io
