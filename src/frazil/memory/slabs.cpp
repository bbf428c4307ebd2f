#include "frazil/memory/slabs.h"

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <new>

#include "frazil/base/numbers.h"
#include "frazil/memory/mappings.h"
#include "frazil/memory/size_classes.h"
#include "frazil/platform/fork_safe_mutex.h"
#include "frazil/platform/pages.h"

namespace frazil {
namespace {

// Free blocks may always take this part of the limit, so that releasing them stays rare.
constexpr size_t kToleratedPart = 24;

// In free blocks whose pages may be in memory.
std::atomic<ptrdiff_t> idle_bytes{0};

class BlockSet {
 public:
  void add(size_t block) { words_[block / 64] |= uint64_t{1} << block % 64; }
  bool has(size_t block) const { return ((words_[block / 64] >> block % 64) & 1) != 0; }

  // The set is not empty.
  size_t take_first() {
    size_t w = 0;
    while (words_[w] == 0) ++w;
    const size_t block = w * 64 + std::countr_zero(words_[w]);
    words_[w] &= words_[w] - 1;
    return block;
  }

  void add_first(size_t count) {
    for (size_t w = 0; w * 64 < count; ++w)
      words_[w] = count - w * 64 >= 64 ? ~uint64_t{0} : (uint64_t{1} << (count - w * 64)) - 1;
  }

 private:
  std::array<uint64_t, kHugePage / class_size(0) / 64 + 1> words_{};
};

struct alignas(kAlignment) Slab {
  Slab* previous = nullptr;
  Slab* next = nullptr;
  size_t live = 0;
  size_t idle_count = 0;
  BlockSet idle;
  BlockSet released;  // Also free, but with no pages.

  char* block(size_t number, size_t size) {
    return reinterpret_cast<char*>(this + 1) + number * size;
  }

  // Neighbours go together, since a block seldom ends where a page does.
  void release_idle(size_t capacity, size_t size) {
    for (size_t first = 0, end = 0; idle_count > 0 && first < capacity; first = ++end) {
      bool has_idle = false;
      for (; end < capacity && (idle.has(end) || released.has(end)); ++end) {
        has_idle = has_idle || idle.has(end);
        released.add(end);
      }
      if (has_idle) release_pages(block(first, size), (end - first) * size);
    }
    idle_bytes -= static_cast<ptrdiff_t>(idle_count * size);
    idle = {};
    idle_count = 0;
  }
};

class SlabList {
 public:
  void* take(size_t size) {
    std::unique_lock lock(mutex_);
    if (with_room_ == nullptr) add_slab(size, lock);
    Slab* slab = with_room_;
    if (++slab->live == capacity(size)) unlink(slab);
    if (slab->idle_count == 0) return slab->block(slab->released.take_first(), size);
    --slab->idle_count;
    idle_bytes -= static_cast<ptrdiff_t>(size);
    return slab->block(slab->idle.take_first(), size);
  }

  void give(void* block, size_t size) noexcept {
    const size_t position = reinterpret_cast<uintptr_t>(block) % kHugePage;
    auto* slab = reinterpret_cast<Slab*>(static_cast<char*>(block) - position);
    const std::scoped_lock lock(mutex_);
    if (slab->live-- == capacity(size)) link(slab);
    slab->idle.add((position - sizeof(Slab)) / size);
    ++slab->idle_count;
    idle_bytes += static_cast<ptrdiff_t>(size);
    if (slab->live > 0 || slabs_ == 1) return;
    unlink(slab);
    --slabs_;
    idle_bytes -= static_cast<ptrdiff_t>(slab->idle_count * size);
    give_mapping(slab, kHugePage);
  }

  void release_idle(size_t size) {
    const std::scoped_lock lock(mutex_);
    for (Slab* slab = with_room_; slab != nullptr; slab = slab->next)
      slab->release_idle(capacity(size), size);
  }

 private:
  static size_t capacity(size_t size) { return (kHugePage - sizeof(Slab)) / size; }

  // A mapping that is used again still has its pages, so all its blocks count as idle.
  void add_slab(size_t size, std::unique_lock<ForkSafeMutex>& lock) {
    // A class's first slab gets small pages, so that a small process stays small.
    const bool huge_pages = slabs_ > 0 && can_afford_huge_pages();
    // Other threads need not wait while the system clears the page.
    lock.unlock();
    Slab* slab = new (take_aligned_mapping(huge_pages)) Slab;
    lock.lock();
    if (with_room_ != nullptr) return give_mapping(slab, kHugePage);
    slab->idle.add_first(slab->idle_count = capacity(size));
    idle_bytes += static_cast<ptrdiff_t>(slab->idle_count * size);
    link(slab);
    ++slabs_;
  }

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
  static auto& lists = *[] {
    fit_mappings_to_limit();  // Creates their mutex, which may not be done under one of these.
    return new std::array<SlabList, kSlabClasses>;
  }();
  return lists[size_class];
}

}  // namespace

void* take_from_slab(size_t size_class) {
  fit_slabs_to_limit();
  return slab_list(size_class).take(class_size(size_class));
}

void give_to_slab(void* block, size_t size_class) noexcept {
  slab_list(size_class).give(block, class_size(size_class));
}

void fit_slabs_to_limit() {
  const MemoryUse use = tightest_memory_use();
  // The other half of the room is for kept mappings and the heap's free pages.
  const size_t allowed = std::max({use.free() / 2, use.limit / kToleratedPart, kHugePage});
  if (static_cast<size_t>(idle_bytes.load()) <= allowed) return;
  for (size_t size_class = 0; size_class < kSlabClasses; ++size_class)
    slab_list(size_class).release_idle(class_size(size_class));
}

}  // namespace frazil
