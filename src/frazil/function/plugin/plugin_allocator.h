// The allocator that compiled plugins are offered, so that their columns count against the memory
// limit and reuse our pages. Its layout is fixed by their interface. Any thread may call it.
#pragma once

#include <cstddef>

#include "frazil/base/export.h"

namespace frazil {

struct PluginAllocator {
  void* (*allocate)(size_t size, size_t alignment);
  void (*free)(void* block, size_t size, size_t alignment);
  void* (*allocate_zeroed)(size_t size, size_t alignment);
  void* (*reallocate)(void* block, size_t size, size_t alignment, size_t new_size);
};

FRAZIL_EXPORT const PluginAllocator& plugin_allocator();

}  // namespace frazil
