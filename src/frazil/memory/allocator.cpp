#include "frazil/memory/allocator.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <csignal>
#include <cstdlib>
#include <thread>
#include <utility>
#include <vector>

#include "frazil/base/check.h"
#include "frazil/base/numbers.h"
#include "frazil/memory/account.h"
#include "frazil/memory/faults.h"
#include "frazil/platform/fork_safe_mutex.h"
#include "frazil/platform/pages.h"

namespace frazil {
namespace {

#ifdef FRAZIL_SANITIZED
constexpr size_t kLargestFromMalloc = SIZE_MAX;  // Sanitizers must see each block.
#else
constexpr size_t kLargestFromMalloc = 2048;
#endif
constexpr size_t kLargestFromSlab = size_t{256} << 10;
constexpr size_t kHugePage = size_t{2} << 20;
// Added to each class, so that a power of two with a buffer's header and padding fits exactly.
constexpr size_t kClassSlack = 2 * kAlignment;
constexpr size_t kThreadCacheBytes = size_t{1} << 20;
// A thread reports to the shared counter in steps of this size, to keep it uncontended.
constexpr ptrdiff_t kCountingStep = ptrdiff_t{256} << 10;
constexpr size_t kIdleReserve = size_t{64} << 20;

// Cached mappings beyond kIdleReserve go back to the system after this long without a request.
constexpr std::chrono::milliseconds kIdleTime{500};

// Four classes to each power of two, so at most a fifth of a block is unused.
constexpr size_t class_of(size_t bytes) {
  const size_t last = std::max<size_t>(bytes - kClassSlack, 2048) - 1;
  const size_t power = std::bit_width(last) - 1;
  return (power - 10) * 4 + ((last >> (power - 2)) & 3) - 3;
}

constexpr size_t class_size(size_t size_class) {
  return ((4 + size_class % 4) << (size_class / 4 + 9)) + kClassSlack;
}

constexpr size_t kSlabClasses = class_of(kLargestFromSlab) + 1;
constexpr size_t kClasses = class_of(size_t{1} << 62) + 1;

[[noreturn]] void fail_out_of_memory(size_t bytes) {
  fail<MemoryLimitError>("the system refused {} bytes of memory", bytes);
}

std::atomic<ptrdiff_t> counted_bytes{0};

void count(ptrdiff_t bytes) {
  counted_bytes += bytes;
  if (MemoryAccount* query = MemoryAccount::current()) query->add_held_bytes(bytes);
}

// Whole mappings, kept by size class once freed.
class Mappings {
 public:
  void* take(size_t size_class, bool huge_pages) {
    {
      const std::scoped_lock lock(mutex_);
      is_in_use_ = true;
      if (auto& cached = cached_[size_class]; !cached.empty()) {
        void* block = cached.back();
        cached.pop_back();
        cached_bytes_ -= class_size(size_class);
        return block;
      }
    }
    trim(cache_allowance());
    return map(class_size(size_class), huge_pages);
  }

  void give(void* block, size_t size_class) noexcept {
    if (cached_bytes_ + class_size(size_class) <= cache_allowance()) {
      const std::scoped_lock lock(mutex_);
      try {
        cached_[size_class].push_back(block);
        cached_bytes_ += class_size(size_class);
        // A query trims the cache as it ends, but a frame may be dropped at any time.
        if (cached_bytes_ > kIdleReserve && MemoryAccount::current() == nullptr) sweep_later();
        return;
      } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): unmapped below
      }
    }
    munmap(block, class_size(size_class));
  }

  void trim(size_t keep) {
    if (cached_bytes_ <= keep) return;
    const std::scoped_lock lock(mutex_);
    for (size_t size_class = kClasses; size_class-- > 0;) {
      for (auto& cached = cached_[size_class]; !cached.empty() && cached_bytes_ > keep;) {
        munmap(cached.back(), class_size(size_class));
        cached.pop_back();
        cached_bytes_ -= class_size(size_class);
      }
    }
  }

 private:
  // Call it under the lock. A forked child has none of its parent's threads, hence the process id.
  void sweep_later() noexcept {
    if (std::exchange(sweeping_process_, getpid()) == getpid()) return;
    try {
      std::thread([this] {
        sigset_t signals;  // These are for the host program's own threads.
        sigfillset(&signals);
        pthread_sigmask(SIG_BLOCK, &signals, nullptr);
        for (bool waits = true; waits;) {
          std::this_thread::sleep_for(kIdleTime);
          const std::scoped_lock lock(mutex_);
          waits = std::exchange(is_in_use_, false);
          if (!waits) sweeping_process_ = 0;
        }
        trim(kIdleReserve);
      }).detach();
    } catch (const std::exception&) {
      sweeping_process_ = 0;
    }
  }

  // Cached blocks are real memory: they get only part of what the budget has left.
  static size_t cache_allowance() {
    const MemoryUse use = tightest_memory_use();
    return std::min(use.free() / 4, std::max(use.used / 2, 2 * kIdleReserve));
  }

  static void* map(size_t bytes, bool huge_pages) {
    const size_t size = round_up(bytes, size_t{64} << 10);
    const size_t excess = bytes >= kHugePage ? kHugePage : 0;
    void* mapped =
        mmap(nullptr, size + excess, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) fail_out_of_memory(bytes);
    auto* start = static_cast<char*>(mapped);
    const size_t head = excess == 0 ? 0 : -reinterpret_cast<uintptr_t>(start) % kHugePage;
    const size_t end = head + round_up(bytes, page_size());
    if (head > 0) munmap(start, head);
    if (end < size + excess) munmap(start + end, size + excess - end);
    if (huge_pages && excess > 0) prefer_huge_pages(start + head, bytes);
    return start + head;
  }

  ForkSafeMutex mutex_;
  std::array<std::vector<void*>, kClasses> cached_;
  std::atomic<size_t> cached_bytes_{0};
  bool is_in_use_ = false;
  pid_t sweeping_process_ = 0;
};

Mappings& mappings() {
  static Mappings& instance = *new Mappings;  // Blocks are still freed during exit.
  return instance;
}

// The blocks of one small class, cut from aligned huge pages that each open with a Slab header.
class SlabList {
 public:
  void* take(size_t size) {
    const std::scoped_lock lock(mutex_);
    if (with_room_ == nullptr) {
      // A class's first slab gets small pages, so that a small process stays small.
      link(new (mappings().take(class_of(kHugePage), slabs_ > 0)) Slab{});
      ++slabs_;
    }
    Slab* slab = with_room_;
    void* block = slab->freed;
    if (block != nullptr) {
      slab->freed = load<void*>(block);
    } else {
      block = reinterpret_cast<char*>(slab) + kAlignment + slab->live * size;
    }
    if (++slab->live == capacity(size)) unlink(slab);
    return block;
  }

  void give(void* block, size_t size) noexcept {
    const size_t position = reinterpret_cast<uintptr_t>(block) % kHugePage;
    auto* slab = reinterpret_cast<Slab*>(static_cast<char*>(block) - position);
    const std::scoped_lock lock(mutex_);
    if (slab->live-- == capacity(size)) link(slab);
    store(block, slab->freed);
    slab->freed = block;
    if (slab->live == 0 && slabs_ > 1) {
      unlink(slab);
      --slabs_;
      mappings().give(slab, class_of(kHugePage));
    }
  }

 private:
  struct Slab {
    Slab* previous;
    Slab* next;
    void* freed;
    size_t live;
  };

  static size_t capacity(size_t size) { return (kHugePage - kAlignment) / size; }

  void link(Slab* slab) {
    slab->previous = nullptr;
    slab->next = with_room_;
    if (with_room_ != nullptr) with_room_->previous = slab;
    with_room_ = slab;
  }

  void unlink(Slab* slab) {
    (slab->previous != nullptr ? slab->previous->next : with_room_) = slab->next;
    if (slab->next != nullptr) slab->next->previous = slab->previous;
  }

  ForkSafeMutex mutex_;
  Slab* with_room_ = nullptr;
  size_t slabs_ = 0;
};

SlabList& slab_list(size_t size_class) {
  static auto& lists = *new std::array<SlabList, kSlabClasses>;
  return lists[size_class];
}

// Each thread's most recently freed blocks, which are likely to be in its CPU's cache still.
struct ThreadCache {
  std::array<void*, kSlabClasses> freed{};
  size_t bytes = 0;
  ptrdiff_t uncounted = 0;
  ptrdiff_t counting_step = kCountingStep;

  void flush() noexcept {
    for (size_t size_class = 0; size_class < kSlabClasses; ++size_class) {
      while (void* block = freed[size_class]) {
        freed[size_class] = load<void*>(block);
        slab_list(size_class).give(block, class_size(size_class));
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

void charge(ThreadCache& cache, size_t bytes) {
  const ptrdiff_t pending = cache.uncounted + static_cast<ptrdiff_t>(bytes);
  if (pending < cache.counting_step) {
    cache.uncounted = pending;
    return;
  }
  count(pending);
  cache.uncounted = 0;
  if (const MemoryUse use = tightest_memory_use(); use.used > use.limit) {
    count(-static_cast<ptrdiff_t>(bytes));
    fail<MemoryLimitError>(
        "{} more bytes would pass the memory limit of {} bytes, which {} sets", bytes, use.limit,
        use.limit == process_memory_limit() ? "Config.set_memory_limit" : "`memory_limit`");
  }
  if (MemoryFigures* figures = MemoryFigures::current()) figures->note_held_bytes();
}

void refund(ThreadCache& cache, size_t bytes) {
  cache.uncounted -= static_cast<ptrdiff_t>(bytes);
  if (cache.uncounted <= -cache.counting_step) count(std::exchange(cache.uncounted, 0));
}

// A slab's block is resident whole; a mapping only as far as it is touched.
size_t counted_size(size_t bytes) {
  const bool from_slab = bytes > kLargestFromMalloc && bytes <= kLargestFromSlab + kClassSlack;
  return from_slab ? class_size(class_of(bytes)) : bytes;
}

void* take_block(ThreadCache& cache, size_t bytes) {
  if (bytes <= kLargestFromMalloc) {
    // glibc's aligned allocation is slow, so align by hand and keep the distance before the block.
    auto* raw = static_cast<uint8_t*>(std::malloc(bytes + kAlignment));
    if (raw == nullptr) fail_out_of_memory(bytes);
    const size_t distance = kAlignment - reinterpret_cast<uintptr_t>(raw) % kAlignment;
    raw[distance - 1] = static_cast<uint8_t>(distance);
    return raw + distance;
  }
  const size_t size_class = class_of(bytes);
  if (size_class >= kSlabClasses) return mappings().take(size_class, true);
  if (void* block = cache.freed[size_class]) {
    cache.freed[size_class] = load<void*>(block);
    cache.bytes -= class_size(size_class);
    return block;
  }
  mappings();  // Created here, since no ForkSafeMutex may be created under another.
  return slab_list(size_class).take(class_size(size_class));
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
    return;
  }
  const size_t size_class = class_of(bytes);
  const size_t size = class_size(size_class);
  if (size_class >= kSlabClasses) {
    mappings().give(block, size_class);
  } else if (cache.bytes + size > kThreadCacheBytes) {
    slab_list(size_class).give(block, size);
  } else {
    static thread_local const ThreadExit flush_on_exit;
    store(block, cache.freed[size_class]);
    cache.freed[size_class] = block;
    cache.bytes += size;
  }
}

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

void trim_allocator() { mappings().trim(std::min(kIdleReserve, process_memory_limit() / 16)); }

}  // namespace frazil
