// Pages of virtual memory.
#pragma once

#include <cstddef>

namespace frazil {

size_t page_size();

// Asks for huge pages behind an anonymous mapping, which saves page faults and TLB misses. POSIX
// has no such call, so the portable version does nothing.
void prefer_huge_pages(void* start, size_t bytes);

// Gives the system the whole pages in this part of an anonymous mapping. Their contents are lost.
void release_pages(void* start, size_t bytes);

// Asks the C library to give up its free pages. The portable version does nothing.
void release_free_heap();

}  // namespace frazil
