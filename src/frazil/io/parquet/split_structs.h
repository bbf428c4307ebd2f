// Reads structs a field at a time, for those whose leaves are too many to be read together.
#pragma once

#include "frazil/io/parquet/file_layout.h"
#include "frazil/plan/source.h"

namespace frazil::parquet_io {

// The fields of the layout to read instead of `field`, which is itself if it cannot be split.
void add_split_fields(const FileLayout& layout, size_t field, std::vector<size_t>& parts);

// Gives the structs at these positions from a reader of their parts, and other fields as they are.
std::unique_ptr<MorselReader> joining_structs(const FileLayout& layout, std::vector<size_t> structs,
                                              std::unique_ptr<MorselReader> parts);

}  // namespace frazil::parquet_io
