#include "frazil/memory/heap.h"

#include <algorithm>
#include <atomic>
#include <chrono>

#include "frazil/memory/allocator.h"
#include "frazil/platform/pages.h"

namespace frazil {
namespace {

using Clock = std::chrono::steady_clock;

// Free pages may always take this part of the limit, so that releasing them stays rare.
constexpr size_t kToleratedHeapPart = 32;
// Releasing walks the host program's whole heap, so it gets at most this part of the time.
constexpr int kReleasingPart = 20;

std::atomic<ptrdiff_t> heap_bytes{0};
std::atomic<ptrdiff_t> highest_heap_bytes{0};  // Since the last release.
std::atomic<Clock::time_point> next_release;

}  // namespace

void count_heap_bytes(ptrdiff_t bytes) noexcept {
  const ptrdiff_t now = heap_bytes += bytes;
  // A race may lose one step of the rise, which does no harm.
  if (now > highest_heap_bytes.load(std::memory_order_relaxed)) highest_heap_bytes = now;
}

void fit_heap_to_limit() {
  const MemoryUse use = tightest_memory_use();
  const size_t allowed = std::max(use.free() / 8, use.limit / kToleratedHeapPart);
  if (highest_heap_bytes - heap_bytes <= static_cast<ptrdiff_t>(allowed)) return;
  const Clock::time_point start = Clock::now();
  if (start < next_release.load()) return;
  highest_heap_bytes = heap_bytes.load();
  release_free_heap();
  next_release = start + (Clock::now() - start) * kReleasingPart;
}

}  // namespace frazil
