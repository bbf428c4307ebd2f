// The allocator's dealings with memory that is not in its blocks, or that can be given up.
#pragma once

#include <cstddef>

namespace frazil {

// Counts bytes that came from elsewhere against the limit, or stops counting them. It never throws:
// the next allocation meets the limit instead.
void count_other_bytes(ptrdiff_t bytes) noexcept;

// Gives up the blocks that this thread keeps for itself. For a worker that is about to sleep.
void flush_thread_cache() noexcept;

// Sets what the allocator calls before it refuses memory. That returns whether it gave up any, and
// may itself allocate past the limit. It can be called under any lock but the allocator's.
void relieve_pressure_with(bool (*give_up_memory)());

}  // namespace frazil
