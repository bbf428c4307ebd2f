#include "frazil/memory/mappings.h"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <exception>
#include <thread>
#include <utility>
#include <vector>

#include "frazil/base/check.h"
#include "frazil/base/numbers.h"
#include "frazil/memory/account.h"
#include "frazil/memory/size_classes.h"
#include "frazil/platform/fork_safe_mutex.h"
#include "frazil/platform/pages.h"

namespace frazil {
namespace {

constexpr size_t kIdleReserve = size_t{64} << 20;
// Each mapping asks for this much more, and gives it back. That aligns it, and under `ulimit` it
// leaves room for the C library, which aborts where it finds none, and for the error.
constexpr size_t kAddressReserve = 8 * kHugePage;

// Cached mappings beyond kIdleReserve go back to the system after this long without a request.
constexpr std::chrono::milliseconds kIdleTime{500};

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
    fit_to_limit();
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

  void fit_to_limit() {
    if (cached_bytes_ > 0) trim(cache_allowance());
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

  void* map(size_t bytes, bool huge_pages) {
    const size_t size = round_up(bytes, page_size()) + kAddressReserve;
    const bool is_huge = bytes >= kHugePage;
    void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) {
      if (cached_bytes_ == 0) fail_out_of_memory(bytes);
      trim(0);
      return map(bytes, huge_pages);
    }
    auto* start = static_cast<char*>(mapped);
    const size_t head = is_huge ? -reinterpret_cast<uintptr_t>(start) % kHugePage : 0;
    const size_t end = head + round_up(bytes, page_size());
    if (head > 0) munmap(start, head);
    munmap(start + end, size - end);
    if (huge_pages && is_huge) prefer_huge_pages(start + head, bytes);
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

}  // namespace

void* take_mapping(size_t size_class, bool huge_pages) {
  return mappings().take(size_class, huge_pages);
}
void give_mapping(void* block, size_t size_class) noexcept { mappings().give(block, size_class); }
void fit_mappings_to_limit() { mappings().fit_to_limit(); }
void trim_mappings() { mappings().trim(std::min(kIdleReserve, process_memory_limit() / 16)); }

void prepare_to_throw() { [[maybe_unused]] const volatile int count = std::uncaught_exceptions(); }

[[noreturn]] void fail_out_of_memory(size_t bytes) {
  fail<MemoryLimitError>("the system refused {} bytes of memory", bytes);
}

}  // namespace frazil
