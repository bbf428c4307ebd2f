// Turns a slice's offset and length into a range of rows.
#pragma once

#include <algorithm>
#include <optional>

#include "frazil/base/numbers.h"

namespace frazil {

struct RowRange {
  size_t offset;
  size_t count;
};

// The part of the slice that lies within `size` rows. A negative offset counts from the end, and no
// length means all the rest.
inline RowRange resolve_slice(int64_t offset, std::optional<size_t> length, size_t size) {
  const auto all = static_cast<int128_t>(size);
  const int128_t start = offset < 0 ? offset + all : offset;
  const int128_t stop = length ? start + *length : all;
  const int128_t first = std::clamp<int128_t>(start, 0, all);
  return {static_cast<size_t>(first),
          static_cast<size_t>(std::clamp<int128_t>(stop, first, all) - first)};
}

}  // namespace frazil
