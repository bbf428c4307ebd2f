// How operators divide the memory limit. They ask before they grow, and spill or work in smaller
// parts on a refusal; the allocator's own check is only a last resort.
//
// Stored batches stay in memory until queries hold a third of the room that the program's frames
// leave. The rest is for what cannot spill while it is in use: hash tables, sort keys, and each
// worker's buffers.
#pragma once

#include <cstddef>

namespace frazil {

// The most workers that a query with this limit uses.
size_t affordable_workers(size_t memory_limit);

// Whether a batch that enters a store should go to disk.
bool should_spill();

// Whether one operator may take this much more, and keep it while others run.
bool fits_in_memory(size_t bytes);

// The bytes of column data that each worker may load at once, such as one partition. It leaves room
// for the copies and hash tables that processing them takes.
size_t worker_share();

// The largest fan-out for partitioning `bytes` of rows in one pass. With more partitions, each
// write would be too small for the disk, and the number of writes would grow as the square of the
// input.
size_t widest_split(size_t bytes);

// What each worker may buffer before it writes to a store.
size_t buffer_share();

}  // namespace frazil
