// For loops over a whole table's rows, which could otherwise keep Ctrl-C waiting.
#pragma once

#include <algorithm>
#include <cstddef>

#include "frazil/context/query_context.h"

namespace frazil {

// A few milliseconds' work, even when each row misses the cache.
inline constexpr size_t kRowsBetweenStops = size_t{1} << 18;

// Calls `visit(row)` for each row in order, and check_stop() now and then.
template <typename Visit>
[[gnu::always_inline]] inline void long_loop(size_t rows, Visit visit) {
  for (size_t row = 0; row < rows;) {
    if (row > 0) check_stop();
    for (const size_t end = std::min(rows, row + kRowsBetweenStops); row < end; ++row) visit(row);
  }
}

}  // namespace frazil
