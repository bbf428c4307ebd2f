// Failures on demand, so that tests can reach the paths that run when memory or the disk runs out.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace frazil {

enum class Fault : uint8_t { Allocation, SpillWrite };

inline std::array<std::atomic<size_t>, 2> chances_until_fault{};

// Makes the nth one from now fail, or none if `n` is zero. Returns what was left of the last count.
inline size_t fail_nth(Fault fault, size_t n) {
  return chances_until_fault[static_cast<size_t>(fault)].exchange(n);
}

inline bool is_due(Fault fault) {
  std::atomic<size_t>& chances = chances_until_fault[static_cast<size_t>(fault)];
  size_t left = chances.load(std::memory_order_relaxed);
  while (left > 0 && !chances.compare_exchange_weak(left, left - 1)) {
  }
  return left == 1;
}

}  // namespace frazil
