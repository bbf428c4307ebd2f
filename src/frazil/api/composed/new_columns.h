// For methods that make a column of each value or row, and so may be asked for millions.
#pragma once

#include <cstddef>

namespace frazil {

// What a column's name and Series take while a frame is put together. It is counted beforehand.
inline constexpr size_t kBytesForNewColumn = 256;

}  // namespace frazil
