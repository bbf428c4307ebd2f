#include "frazil/platform/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include "frazil/platform/portable.h"

namespace frazil {

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] size_t bytes) {
#ifdef __linux__
  if (!is_portable_mode()) madvise(start, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace frazil
