// How `gather` reads an index.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "frazil/base/check.h"

namespace frazil {

// A negative index counts from the end.
inline std::optional<size_t> gathered_row(int64_t index, size_t size, bool null_on_oob) {
  const size_t row = index < 0 ? index + size : index;
  if (row < size) return row;
  if (null_on_oob) return std::nullopt;
  fail<OutOfBoundsError>("gather indices are out of bounds: {} for {} values", index, size);
}

}  // namespace frazil
