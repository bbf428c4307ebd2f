// The counting allocator, from which all data-sized memory comes.
//
// Blocks are reused by size class, since page faults are a large share of a short query's time.
// Thread-safe; any thread may free a block.
#pragma once

#include <cstddef>

namespace frazil {

inline constexpr size_t kAlignment = 64;

// Returns uninitialised memory. Throws MemoryLimitError beyond the process's or the query's limit.
void* allocate_block(size_t bytes);
// `bytes` is what the block was allocated with.
void free_block(void* block, size_t bytes) noexcept;

// Bytes in live blocks. Each thread's share may lag by a few batches.
size_t allocated_bytes();

// Reports this thread's allocations so far to the current query, and says whether from now on it is
// to report each one at once.
void settle_allocations(bool counts_each);

// The limit that binds this thread, the process's or its query's, and what counts against it.
struct MemoryUse {
  size_t limit;
  size_t used;

  size_t free() const { return limit > used ? limit - used : 0; }
};
MemoryUse tightest_memory_use();

// Hands cached blocks back to the system, but for a reserve that serves the next query.
void trim_allocator();

}  // namespace frazil
