// The bounds and the count of nulls that a file gives for a chunk or a page.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "frazil/column/column.h"
#include "frazil/io/parquet/file_layout.h"

namespace frazil::parquet_io {

struct StoredStatistics {
  std::array<std::optional<std::string_view>, 2> old_bounds;  // Lower and upper.
  std::array<std::optional<std::string_view>, 2> new_bounds;
  std::optional<uint64_t> null_count;
};

struct ChunkStatistics {
  // One row each, or placeholders where unknown.
  Column lower;
  Column upper;
  std::optional<uint64_t> null_count;
};

// Leaves out what cannot be relied on.
ChunkStatistics decode_statistics(const StoredLeaf& leaf, const StoredStatistics& stored);

}  // namespace frazil::parquet_io
