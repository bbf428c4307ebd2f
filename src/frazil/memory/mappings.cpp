#include "frazil/memory/mappings.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <exception>
#include <thread>
#include <utility>

#include "frazil/base/check.h"
#include "frazil/base/numbers.h"
#include "frazil/memory/account.h"
#include "frazil/memory/free_ranges.h"
#include "frazil/memory/size_classes.h"
#include "frazil/platform/fork_safe_mutex.h"
#include "frazil/platform/pages.h"

namespace frazil {
namespace {

constexpr size_t kIdleReserve = size_t{64} << 20;
// Each mapping asks for this much more, and gives it back. That aligns it, and under `ulimit` it
// leaves room for the C library, which aborts where it finds none, and for the error.
constexpr size_t kAddressReserve = 8 * kHugePage;
// Beyond the reserve, what has gone unused for this long goes back to the system.
constexpr std::chrono::milliseconds kIdleTime{400};

size_t idle_reserve() { return std::min(kIdleReserve, process_memory_limit() / 16); }

// Kept pages are real memory, so they get only part of what the budget has left.
size_t most_to_keep() { return tightest_memory_use().free() / 4; }

class Mappings {
 public:
  void* take(size_t bytes, size_t alignment, bool huge_pages) {
    std::unique_lock lock(mutex_);
    make_room_for_range();
    if (char* block = kept_.take(bytes, alignment)) {
      note_change();
      return block;
    }
    lock.unlock();
    // What is kept now is in pieces that are too short, and would only add to the peak.
    trim(std::min(most_to_keep(), std::max(tightest_memory_use().used / 4, kIdleReserve)));
    if (!huge_pages) return map(bytes, alignment, false);
    // Whole huge pages take far fewer faults, and lie next to each other.
    const size_t size = can_afford_huge_pages() ? round_up(bytes, kHugePage) : bytes;
    char* block = map(size, size >= kHugePage ? kHugePage : alignment, size >= kHugePage);
    if (size > bytes) give({block + bytes, size - bytes});
    return block;
  }

  void give(FreeRanges::Range range) noexcept {
    std::unique_lock lock(mutex_);
    make_room_for_range();
    kept_.add(range);
    note_change();
    // Within a query, the end of the query sees to this.
    const bool is_swept =
        kept_bytes_ <= idle_reserve() || MemoryAccount::current() != nullptr || sweep_later();
    lock.unlock();
    trim(is_swept ? most_to_keep() : idle_reserve());
  }

  void trim(size_t keep) noexcept {
    while (kept_bytes_ > keep) {
      std::unique_lock lock(mutex_);
      if (kept_bytes_ <= keep) return;
      const auto range = kept_.take_shortest(round_up(kept_bytes_ - keep, kHugePage));
      note_change();
      lock.unlock();
      munmap(range.start, range.size);
    }
  }

  void trim_when_idle() {
    if (kept_bytes_ <= idle_reserve()) return;
    std::unique_lock lock(mutex_);
    if (sweep_later()) return;
    lock.unlock();
    trim(idle_reserve());
  }

 private:
  // These three need the lock.
  void note_change() {
    kept_bytes_ = kept_.bytes();
    unused_bytes_ = std::min(unused_bytes_, kept_.bytes());
  }

  void make_room_for_range() {
    if (!kept_.is_full()) return;
    const auto range = kept_.take_shortest(SIZE_MAX);
    munmap(range.start, range.size);
    note_change();
  }

  // A forked child has none of its parent's threads, hence the process id.
  bool sweep_later() noexcept {
    if (std::exchange(sweeping_process_, getpid()) == getpid()) return true;
    unused_bytes_ = kept_.bytes();
    try {
      std::thread([this] { sweep(); }).detach();
    } catch (const std::exception&) {
      sweeping_process_ = 0;
    }
    return sweeping_process_ != 0;
  }

  void sweep() {
    sigset_t signals;  // These are for the host program's own threads.
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    while (true) {
      std::this_thread::sleep_for(kIdleTime);
      std::unique_lock lock(mutex_);
      if (kept_bytes_ <= idle_reserve()) return void(sweeping_process_ = 0);
      const size_t needed = kept_bytes_ - std::exchange(unused_bytes_, kept_.bytes());
      lock.unlock();
      trim(std::max(needed, idle_reserve()));
    }
  }

  // The system maps downwards, so taking the top of a mapping joins it to the one before.
  char* map(size_t bytes, size_t alignment, bool huge_pages) {
    const size_t size = bytes + kAddressReserve;
    void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
      if (kept_bytes_ == 0) fail_out_of_memory(bytes);
      trim(0);
      return map(bytes, alignment, huge_pages);
    }
    auto* start = static_cast<char*>(mapped);
    const size_t tail = reinterpret_cast<uintptr_t>(start + kAddressReserve) % alignment;
    char* block = start + kAddressReserve - tail;
    munmap(start, block - start);
    if (tail > 0) munmap(block + bytes, tail);
    if (huge_pages) prefer_huge_pages(block, bytes);
    return block;
  }

  ForkSafeMutex mutex_;
  FreeRanges kept_;
  std::atomic<size_t> kept_bytes_{0};
  size_t unused_bytes_ = 0;  // The least that was kept since the last sweep.
  pid_t sweeping_process_ = 0;
};

Mappings& mappings() {
  static Mappings& instance = *new Mappings;  // Blocks are still freed during exit.
  return instance;
}

}  // namespace

bool can_afford_huge_pages() { return tightest_memory_use().limit >= size_t{1} << 30; }

void* take_mapping(size_t bytes) {
  return mappings().take(round_up(bytes, page_size()), page_size(), /*huge_pages=*/true);
}

void* take_aligned_mapping(bool huge_pages) {
  return mappings().take(kHugePage, kHugePage, huge_pages);
}

void give_mapping(void* block, size_t bytes) noexcept {
  mappings().give({static_cast<char*>(block), round_up(bytes, page_size())});
}

void fit_mappings_to_limit() { mappings().trim(most_to_keep()); }
void trim_mappings() { mappings().trim(idle_reserve()); }
void trim_mappings_when_idle() { mappings().trim_when_idle(); }

void prepare_to_throw() { [[maybe_unused]] const volatile int count = std::uncaught_exceptions(); }

[[noreturn]] void fail_out_of_memory(size_t bytes) {
  fail<MemoryLimitError>("the system refused {} bytes of memory", bytes);
}

}  // namespace frazil
