#include "frazil/platform/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "frazil/platform/portable.h"

namespace frazil {

size_t page_size() {
  static const auto size = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return size;
}

void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] size_t bytes) {
#ifdef __linux__
  if (!is_portable_mode()) madvise(start, bytes, MADV_HUGEPAGE);
#endif
}

void release_pages(void* start, size_t bytes) {
  const size_t page = page_size();
  const size_t head = -reinterpret_cast<uintptr_t>(start) % page;
  if (bytes < head + page) return;
  char* first = static_cast<char*>(start) + head;
  const size_t length = (bytes - head) / page * page;
#ifdef __linux__
  if (!is_portable_mode()) {
    madvise(first, length, MADV_DONTNEED);
    return;
  }
#endif
  posix_madvise(first, length, POSIX_MADV_DONTNEED);
}

void release_free_heap() {
#ifdef __GLIBC__
  if (!is_portable_mode()) malloc_trim(0);
#endif
}

}  // namespace frazil
