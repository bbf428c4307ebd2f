#include "frazil/function/plugin/plugin_allocator.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "frazil/base/numbers.h"
#include "frazil/memory/allocator.h"
#include "frazil/memory/pressure.h"

namespace frazil {
namespace {

// Smaller blocks are a plugin's strings and headers, which the system's allocator serves faster.
constexpr size_t kLeastPluginBuffer = 4096;

bool is_plugin_buffer(size_t size, size_t alignment) {
  return size >= kLeastPluginBuffer && alignment <= kAlignment;
}

void* from_system(size_t size, size_t alignment) {
  if (alignment <= alignof(std::max_align_t)) return std::malloc(size);
  return std::aligned_alloc(alignment, divide_up(size, alignment) * alignment);
}

// A plugin aborts the process if it is refused. So a buffer past the limit comes from the system
// and is counted, and the engine's next allocation then spills or fails. The byte in front of a
// buffer says which it is.
void* allocate_for_plugin(size_t size, size_t alignment) noexcept {
  if (!is_plugin_buffer(size, alignment)) return from_system(size, alignment);
  uint8_t* start = nullptr;
  bool is_ours = true;
  try {
    start = static_cast<uint8_t*>(allocate_block(size + kAlignment));
  } catch (...) {
    is_ours = false;
    start = static_cast<uint8_t*>(from_system(size + kAlignment, kAlignment));
    if (start == nullptr) return nullptr;
    count_other_bytes(static_cast<ptrdiff_t>(size));
  }
  start[kAlignment - 1] = is_ours ? 1 : 0;
  return start + kAlignment;
}

void free_for_plugin(void* block, size_t size, size_t alignment) noexcept {
  if (!is_plugin_buffer(size, alignment)) return std::free(block);
  uint8_t* start = static_cast<uint8_t*>(block) - kAlignment;
  if (start[kAlignment - 1] != 0) return free_block(start, size + kAlignment);
  count_other_bytes(-static_cast<ptrdiff_t>(size));
  std::free(start);
}

void* zeroed_for_plugin(size_t size, size_t alignment) noexcept {
  void* block = allocate_for_plugin(size, alignment);
  return block != nullptr ? std::memset(block, 0, size) : nullptr;
}

void* reallocate_for_plugin(void* block, size_t size, size_t alignment, size_t new_size) noexcept {
  if (std::max(size, new_size) < kLeastPluginBuffer && alignment <= alignof(std::max_align_t)) {
    return std::realloc(block, new_size);
  }
  void* moved = allocate_for_plugin(new_size, alignment);
  if (moved == nullptr) return nullptr;
  std::memcpy(moved, block, std::min(size, new_size));
  free_for_plugin(block, size, alignment);
  return moved;
}

}  // namespace

const PluginAllocator& plugin_allocator() {
  static constexpr PluginAllocator kAllocator{allocate_for_plugin, free_for_plugin,
                                              zeroed_for_plugin, reallocate_for_plugin};
  return kAllocator;
}

}  // namespace frazil
