#include "frazil/memory/budget.h"

#include <algorithm>

#include "frazil/base/config.h"
#include "frazil/memory/allocator.h"
#include "frazil/memory/query_context.h"

namespace frazil {
namespace {

// Working on rows takes up to this many times their size.
constexpr size_t kWorkingCopies = 5;
// Larger buffers would only fall out of the processor's cache.
constexpr size_t kLargestBuffer = size_t{4} << 20;
// Under FRAZIL_FORCE_SPILL, shares are as if rows were this wide and a batch were all that fits.
constexpr size_t kForcedRowBytes = 16;

size_t threads() {
  const QueryContext* context = QueryContext::current();
  return context != nullptr ? context->threads() : Config::max_threads();
}

size_t free_bytes() {
  const size_t limit = Config::memory_limit();
  return limit - std::min(limit, allocated_bytes());
}

}  // namespace

bool should_spill() {
  return Config::force_spill() || allocated_bytes() > Config::memory_limit() / 3;
}

bool fits_in_memory(size_t bytes) {
  if (Config::force_spill()) return bytes == 0;
  return bytes <= free_bytes() / 2;
}

size_t worker_share() {
  if (Config::force_spill()) return Config::batch_rows() * kForcedRowBytes;
  return std::max(free_bytes(), Config::memory_limit() / 8) / (kWorkingCopies + 1) / threads();
}

size_t buffer_share() { return std::min(kLargestBuffer, worker_share() / 4); }

}  // namespace frazil
