// Blocks that are whole mappings. Freed ones are kept for reuse, in part of the room that the
// memory limit leaves. Thread-safe.
#pragma once

#include <cstddef>

namespace frazil {

// A mapping of 2 MiB or more is aligned to that.
void* take_mapping(size_t size_class, bool huge_pages);
void give_mapping(void* block, size_t size_class) noexcept;

// Returns those that are kept to the system: all that the limit has no room for just now, or all
// but a reserve for the next query.
void fit_mappings_to_limit();
void trim_mappings();

// A thread's first throw allocates its state for exceptions, and aborts if it cannot. This does
// that while there is still memory.
void prepare_to_throw();

[[noreturn]] void fail_out_of_memory(size_t bytes);

}  // namespace frazil
