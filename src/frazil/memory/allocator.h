// The counting allocator, from which all data-sized memory comes.
//
// Blocks are reused by size class, since page faults are a large share of a short query's time.
// Thread-safe; any thread may free a block.
#pragma once

#include <cstddef>

#include "frazil/base/export.h"

namespace frazil {

inline constexpr size_t kAlignment = 64;

// Returns uninitialised memory. Throws MemoryLimitError beyond the process's or the query's limit.
void* allocate_block(size_t bytes);
// `bytes` is what the block was allocated with.
void free_block(void* block, size_t bytes) noexcept;

// Bytes in live blocks. Each thread's share may lag by a few batches.
size_t allocated_bytes();

// Threads count allocations locally and report them in bulk. This reports the pending count to the
// current query. With `counts_each`, the thread reports every later allocation at once.
void settle_allocations(bool counts_each);

// A memory limit and the bytes that count against it.
struct MemoryUse {
  size_t limit;
  size_t used;

  size_t free() const { return limit > used ? limit - used : 0; }
};
// The process's limit or the current query's, whichever leaves less room.
MemoryUse tightest_memory_use();

// Returns cached blocks to the system, except a reserve for the next query.
FRAZIL_EXPORT void trim_allocator();

}  // namespace frazil
