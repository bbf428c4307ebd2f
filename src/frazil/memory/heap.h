// Headers and tiny blocks come from the system's heap, which keeps the pages of those that are
// freed. That is much of a small limit once wide batches have come and gone. Thread-safe.
#pragma once

#include <cstddef>

namespace frazil {

// Notes a change in the counted bytes that lie in the heap.
void count_heap_bytes(ptrdiff_t bytes) noexcept;

// Gives the heap's free pages back to the system, if they no longer fit under the limit.
void fit_heap_to_limit();

}  // namespace frazil
