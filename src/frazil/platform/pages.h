// Pages of virtual memory.
#pragma once

#include <cstddef>

namespace frazil {

size_t page_size();

// Asks for huge pages behind an anonymous mapping, which saves page faults and TLB misses. POSIX
// has no such call, so the portable version does nothing.
void prefer_huge_pages(void* start, size_t bytes);

}  // namespace frazil
