// How many threads are working for a query just now.
#pragma once

#include <atomic>
#include <cstddef>

namespace frazil {

std::atomic<size_t>& running_queries();

}  // namespace frazil
