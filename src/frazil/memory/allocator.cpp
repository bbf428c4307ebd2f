#include "frazil/memory/allocator.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <utility>

#include "frazil/base/check.h"
#include "frazil/base/numbers.h"
#include "frazil/memory/account.h"
#include "frazil/memory/counted.h"
#include "frazil/memory/faults.h"
#include "frazil/memory/heap.h"
#include "frazil/memory/mappings.h"
#include "frazil/memory/pressure.h"
#include "frazil/memory/size_classes.h"
#include "frazil/memory/slabs.h"

namespace frazil {
namespace {

#ifdef FRAZIL_SANITIZED
constexpr size_t kLargestFromMalloc = SIZE_MAX;  // Sanitizers must see each block.
#else
constexpr size_t kLargestFromMalloc = 2048;
#endif
// A thread's cache is not counted, so it is also kept below this part of the limit.
constexpr size_t kThreadCacheBytes = size_t{1} << 20;
constexpr size_t kThreadCachePart = 128;
// A thread reports to the shared counter in steps of this size, to keep it uncontended.
constexpr ptrdiff_t kCountingStep = ptrdiff_t{256} << 10;
std::atomic<ptrdiff_t> counted_bytes{0};

void count(ptrdiff_t bytes) {
  counted_bytes += bytes;
  if (MemoryAccount* query = MemoryAccount::current()) query->add_held_bytes(bytes);
}

// Each thread's most recently freed blocks, which are likely to be in its CPU's cache still.
struct ThreadCache {
  std::array<void*, kSlabClasses> freed{};
  size_t bytes = 0;
  size_t most_bytes = kThreadCacheBytes;
  ptrdiff_t uncounted = 0;
  ptrdiff_t counting_step = kCountingStep;
  ptrdiff_t uncounted_in_heap = 0;

  void note_heap(ptrdiff_t change) noexcept {
    uncounted_in_heap += change;
    if (std::abs(uncounted_in_heap) >= kCountingStep)
      count_heap_bytes(std::exchange(uncounted_in_heap, 0));
  }

  void flush() noexcept {
    for (size_t size_class = 0; size_class < kSlabClasses; ++size_class) {
      while (void* block = freed[size_class]) {
        freed[size_class] = load<void*>(block);
        give_to_slab(block, size_class);
      }
    }
    bytes = 0;
    count(std::exchange(uncounted, 0));
  }
};

// Trivially destructible, so that it can still be used after ThreadExit has run.
thread_local ThreadCache thread_cache;

struct ThreadExit {
  ~ThreadExit() {
    thread_cache.flush();
    thread_cache.bytes = kThreadCacheBytes;  // Full, so later frees bypass it.
  }
};

bool (*give_up_memory)() = nullptr;
thread_local bool is_giving_up = false;

// Makes a sixteenth of the limit free if it can, so that the next allocations need not come here.
void relieve_pressure() {
  struct GivingUp {
    GivingUp() { is_giving_up = true; }
    ~GivingUp() { is_giving_up = false; }
  } const giving_up;
  for (MemoryUse use = tightest_memory_use(); use.free() < use.limit / 16 && give_up_memory();
       use = tightest_memory_use()) {
    count(std::exchange(thread_cache.uncounted, 0));
  }
}

bool is_past_limit() {
  const MemoryUse use = tightest_memory_use();
  return use.used > use.limit && !is_giving_up;
}

void charge(ThreadCache& cache, size_t bytes) {
  const ptrdiff_t pending = cache.uncounted + static_cast<ptrdiff_t>(bytes);
  if (pending < cache.counting_step) {
    cache.uncounted = pending;
    return;
  }
  count(pending);
  cache.uncounted = 0;
  if (give_up_memory != nullptr && is_past_limit()) {
    try {
      relieve_pressure();
    } catch (...) {
      count(-static_cast<ptrdiff_t>(bytes));
      throw;
    }
  }
  if (is_past_limit()) {
    const MemoryUse use = tightest_memory_use();
    count(-static_cast<ptrdiff_t>(bytes));
    fail<MemoryLimitError>(
        "{} more bytes would pass the memory limit of {} bytes, which {} sets", bytes, use.limit,
        use.limit == process_memory_limit() ? "Config.set_memory_limit" : "`memory_limit`");
  }
  if (MemoryFigures* figures = MemoryFigures::current()) figures->note_held_bytes();
  cache.most_bytes = std::min(kThreadCacheBytes, tightest_memory_use().limit / kThreadCachePart);
  fit_mappings_to_limit();
  fit_slabs_to_limit();
  fit_heap_to_limit();
}

void refund(ThreadCache& cache, size_t bytes) {
  cache.uncounted -= static_cast<ptrdiff_t>(bytes);
  if (cache.uncounted <= -cache.counting_step) count(std::exchange(cache.uncounted, 0));
}

// A slab's block is resident whole.
size_t counted_size(size_t bytes) {
  if (bytes <= kLargestFromMalloc) return bytes + kAlignment;
  const bool from_slab = bytes <= kLargestFromSlab + kClassSlack;
  return from_slab ? class_size(class_of(bytes)) : bytes;
}

void* take_block(ThreadCache& cache, size_t bytes) {
  if (bytes <= kLargestFromMalloc) {
    // glibc's aligned allocation is slow, so align by hand and keep the distance before the block.
    auto* raw = static_cast<uint8_t*>(std::malloc(bytes + kAlignment));
    if (raw == nullptr) fail_out_of_memory(bytes);
    cache.note_heap(static_cast<ptrdiff_t>(bytes + kAlignment));
    const size_t distance = kAlignment - reinterpret_cast<uintptr_t>(raw) % kAlignment;
    raw[distance - 1] = static_cast<uint8_t>(distance);
    return raw + distance;
  }
  const size_t size_class = class_of(bytes);
  if (size_class >= kSlabClasses) return take_mapping(bytes);
  if (void* block = cache.freed[size_class]) {
    cache.freed[size_class] = load<void*>(block);
    cache.bytes -= class_size(size_class);
    return block;
  }
  return take_from_slab(size_class);
}

}  // namespace

void* allocate_block(size_t bytes) {
  if (bytes >= size_t{1} << 60 || is_due(Fault::Allocation)) fail_out_of_memory(bytes);
  ThreadCache& cache = thread_cache;
  charge(cache, counted_size(bytes));
  try {
    return take_block(cache, bytes);
  } catch (...) {
    refund(cache, counted_size(bytes));
    throw;
  }
}

void free_block(void* block, size_t bytes) noexcept {
  ThreadCache& cache = thread_cache;
  refund(cache, counted_size(bytes));
  if (bytes <= kLargestFromMalloc) {
    auto* aligned = static_cast<uint8_t*>(block);
    std::free(aligned - aligned[-1]);
    cache.note_heap(-static_cast<ptrdiff_t>(bytes + kAlignment));
    return;
  }
  const size_t size_class = class_of(bytes);
  const size_t size = class_size(size_class);
  if (size_class >= kSlabClasses) {
    give_mapping(block, bytes);
  } else if (cache.bytes + size > cache.most_bytes) {
    give_to_slab(block, size_class);
  } else {
    static thread_local const ThreadExit flush_on_exit;
    store(block, cache.freed[size_class]);
    cache.freed[size_class] = block;
    cache.bytes += size;
  }
}

void count_other_bytes(ptrdiff_t bytes) noexcept {
  ThreadCache& cache = thread_cache;
  cache.uncounted += bytes;
  if (std::abs(cache.uncounted) >= cache.counting_step) count(std::exchange(cache.uncounted, 0));
}

CountedBytes::CountedBytes(size_t bytes) : bytes_(bytes) {
  ThreadCache& cache = thread_cache;
  charge(cache, bytes);
  cache.note_heap(static_cast<ptrdiff_t>(bytes));
}

CountedBytes::~CountedBytes() {
  ThreadCache& cache = thread_cache;
  refund(cache, bytes_);
  cache.note_heap(-static_cast<ptrdiff_t>(bytes_));
}

void relieve_pressure_with(bool (*give_up)()) { give_up_memory = give_up; }

size_t allocated_bytes() {
  return static_cast<size_t>(std::max<ptrdiff_t>(counted_bytes + thread_cache.uncounted, 0));
}

void settle_allocations(bool counts_each) {
  ThreadCache& cache = thread_cache;
  count(std::exchange(cache.uncounted, 0));
  cache.counting_step = counts_each ? 1 : kCountingStep;
}

MemoryUse tightest_memory_use() {
  const MemoryUse process{process_memory_limit(), allocated_bytes()};
  const MemoryAccount* account = MemoryAccount::current();
  if (account == nullptr) return process;
  const MemoryUse query{account->own_limit, account->held_bytes()};
  return query.free() < process.free() ? query : process;
}

void trim_allocator() { trim_mappings(); }

void flush_thread_cache() noexcept { thread_cache.flush(); }

}  // namespace frazil
