// Says, of a query that ran out of memory, what took the memory and what the user can do.
#pragma once

#include <cstddef>

#include "frazil/base/error.h"

namespace frazil {

// Call it within the query. `result_bytes` is the size of what it had collected.
MemoryLimitError with_remedy(const MemoryLimitError& error, size_t result_bytes);

}  // namespace frazil
