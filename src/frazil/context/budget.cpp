#include "frazil/context/budget.h"

#include <algorithm>

#include "frazil/context/settings.h"
#include "frazil/memory/account.h"
#include "frazil/memory/allocator.h"

namespace frazil {
namespace {

// Working on rows takes up to this many times their size.
constexpr size_t kWorkingCopies = 5;
// Larger buffers would only fall out of the processor's cache.
constexpr size_t kLargestBuffer = size_t{4} << 20;
constexpr size_t kShortestPiece = size_t{32} << 10;
constexpr size_t kNarrowestSplit = 16;
// Under FRAZIL_FORCE_SPILL, shares are as if rows were this wide and a batch were all that fits.
constexpr size_t kForcedRowBytes = 16;

// What an operator keeps leaves a quarter of the room to the rest of the query, unless it is below
// this part of it.
constexpr size_t kNegligiblePart = 256;
// With less for each worker, spilled pieces get so small that more workers only add work.
constexpr size_t kBytesForWorker = size_t{48} << 20;
// Two workers cost little more than one, and halve the time.
constexpr size_t kFewestWorkers = 2;

// What queries may use in all: the limit, less the program's frames.
size_t room() {
  const MemoryAccount* query = MemoryAccount::current();
  const size_t limit = process_memory_limit();
  return std::min(limit - std::min(resting_bytes().load(), limit),
                  query != nullptr ? query->own_limit : SIZE_MAX);
}

}  // namespace

size_t affordable_workers(size_t memory_limit) {
  return std::max(kFewestWorkers, memory_limit / kBytesForWorker);
}

bool should_spill() {
  const MemoryAccount* query = MemoryAccount::current();
  const size_t allocated = allocated_bytes();
  // Frames may be freed while queries run, so the resting size falls with the allocated size.
  if (allocated < resting_bytes()) resting_bytes() = allocated;
  const size_t limit = process_memory_limit();
  const size_t resting = std::min(resting_bytes().load(), limit);
  return settings().force_spill || allocated > resting + (limit - resting) / 3 ||
         (query != nullptr && query->held_bytes() > query->own_limit / 3);
}

bool fits_in_memory(size_t bytes) {
  if (settings().force_spill) return bytes == 0;
  const size_t free = tightest_memory_use().free();
  return bytes <= free / 2 && (bytes <= room() / kNegligiblePart || free - bytes >= room() / 4);
}

size_t worker_share() {
  if (settings().force_spill) return settings().batch_rows * kForcedRowBytes;
  const MemoryUse use = tightest_memory_use();
  const size_t available = std::max(use.free(), use.limit / 8);
  // Callers divide by it.
  return std::max<size_t>(1, available / (kWorkingCopies + 1) / settings().threads);
}

size_t widest_split(size_t bytes) { return std::max(kNarrowestSplit, bytes / kShortestPiece); }

size_t buffer_share() { return std::min(kLargestBuffer, worker_share() / 4); }

}  // namespace frazil
