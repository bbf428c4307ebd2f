// Finds the least and greatest of a page's or a chunk's values, and encodes them as statistics.
#pragma once

#include <optional>
#include <string>

#include "frazil/column/column.h"
#include "frazil/io/parquet/format.h"

namespace frazil::parquet_io {

// One row each. They share the values' memory.
struct Extremes {
  Column lower;
  Column upper;
};

// The pieces are flat and have no nulls. None if they have no values, or none that readers could
// rely on, as with a NaN among them.
std::optional<Extremes> find_extremes(std::span<const Column> pieces);

using EncodedBounds = std::optional<std::pair<std::string, std::string>>;
// None for long strings.
EncodedBounds encode_bounds(const std::optional<Extremes>& extremes, const FlatColumn& column);

}  // namespace frazil::parquet_io
