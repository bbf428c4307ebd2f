// How many threads are working for a query just now.
#pragma once

#include <atomic>
#include <cstddef>

namespace frazil {

std::atomic<size_t>& running_queries();

// What the program held in frames when no query last ran.
std::atomic<size_t>& resting_bytes();

}  // namespace frazil
