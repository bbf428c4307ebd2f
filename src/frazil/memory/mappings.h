// Blocks of whole pages. Freed ones are kept for reuse, in part of the room that the memory limit
// leaves, since a first touch of a page costs more than most work on it. Thread-safe.
#pragma once

#include <cstddef>

namespace frazil {

// Whether the limit is high enough for huge pages that are only partly used.
bool can_afford_huge_pages();

void* take_mapping(size_t bytes);
// Of kHugePage bytes, and aligned to that.
void* take_aligned_mapping(bool huge_pages);
void give_mapping(void* block, size_t bytes) noexcept;

// Returns those that are kept to the system: all that the limit has no room for just now, or all
// but a reserve for the next query.
void fit_mappings_to_limit();
void trim_mappings();
// Likewise, but only what then goes unused for a moment.
void trim_mappings_when_idle();

// A thread's first throw allocates its state for exceptions, and aborts if it cannot. This does
// that while there is still memory.
void prepare_to_throw();

[[noreturn]] void fail_out_of_memory(size_t bytes);

}  // namespace frazil
