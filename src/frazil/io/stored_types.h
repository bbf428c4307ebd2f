// Types that Parquet has no name for. A file keeps them in its metadata, as an Arrow schema.
//
// Categories are stored as their labels. 128-bit integers are stored as Polars stores them: as
// sixteen big-endian bytes, under an Arrow integer type so wide that the Arrow library refuses it.
#pragma once

#include <functional>

#include "frazil/column/arrow_abi.h"
#include "frazil/column/column.h"

namespace frazil::parquet_io {

// The metadata key of the schema, which is an Arrow IPC message in Base64.
inline constexpr const char* kArrowSchemaKey = "ARROW:schema";

// Visits the fields that Parquet stores as columns, in their order.
void for_each_leaf(ArrowSchema& schema, const std::function<void(ArrowSchema&)>& visit);

struct WideInteger {
  size_t leaf;
  bool is_signed;
};

// Makes the message's 128-bit integers 64-bit ones, and returns where they were.
std::vector<WideInteger> narrow_integers(std::string& message);
// Makes the integers at `leaves` 128 bits wide.
void widen_integers(std::string& message, std::span<const size_t> leaves);

// These take flat columns. The second undoes the byte order only: importing encodes labels.
Column to_stored(const Column& column);
Column from_stored(const Column& column);

}  // namespace frazil::parquet_io
