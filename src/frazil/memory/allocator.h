// The counting allocator, from which all data-sized memory comes.
//
// Blocks are reused by size class, since page faults are a large share of a short query's time.
// Thread-safe; any thread may free a block.
#pragma once

#include <cstddef>

namespace frazil {

inline constexpr size_t kAlignment = 64;

// Returns uninitialised memory. Throws MemoryLimitError beyond Config::memory_limit().
void* allocate_block(size_t bytes);
// `bytes` is what the block was allocated with.
void free_block(void* block, size_t bytes) noexcept;

// Bytes in live blocks. Each thread's share may lag by a few batches.
size_t allocated_bytes();

// Hands cached blocks back to the system, but for a reserve that serves the next query.
void trim_allocator();

}  // namespace frazil
