// The sizes to which the allocator rounds its blocks.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "frazil/memory/allocator.h"

namespace frazil {

inline constexpr size_t kLargestFromSlab = size_t{256} << 10;
inline constexpr size_t kHugePage = size_t{2} << 20;
// Added to each class, so that a power of two with a buffer's header and padding fits exactly.
inline constexpr size_t kClassSlack = 2 * kAlignment;

// Four classes to each power of two, so at most a fifth of a block is unused.
constexpr size_t class_of(size_t bytes) {
  const size_t last = std::max<size_t>(bytes - kClassSlack, 2048) - 1;
  const size_t power = std::bit_width(last) - 1;
  return (power - 10) * 4 + ((last >> (power - 2)) & 3) - 3;
}

constexpr size_t class_size(size_t size_class) {
  return ((4 + size_class % 4) << (size_class / 4 + 9)) + kClassSlack;
}

inline constexpr size_t kSlabClasses = class_of(kLargestFromSlab) + 1;

}  // namespace frazil
