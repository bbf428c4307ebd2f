// Memory accounting: which query a thread's allocations count against, and which operator a profile
// reports them for. A query's context installs both on each thread that works for the query.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace frazil {

// The memory that one query holds, and its limits. Thread-safe.
class MemoryAccount {
 public:
  // Null outside a query.
  static MemoryAccount* current();
  // Returns the one that it replaces on this thread.
  static MemoryAccount* install(MemoryAccount* account);

  // What the query's threads have allocated and not freed.
  size_t held_bytes() const { return static_cast<size_t>(std::max<ptrdiff_t>(held_bytes_, 0)); }
  void add_held_bytes(ptrdiff_t bytes) { held_bytes_ += bytes; }

  size_t own_limit = SIZE_MAX;      // The limit on held_bytes().
  size_t process_limit = SIZE_MAX;  // The process-wide limit when the query started.

 private:
  std::atomic<ptrdiff_t> held_bytes_{0};
};

// What one operator of a profiled query did with memory. Any thread may add to it.
struct MemoryFigures {
  // Null unless this thread works for a profiled operator.
  static MemoryFigures* current();
  static MemoryFigures* install(MemoryFigures* figures);

  // Raises `peak_bytes` to what this thread's query holds now.
  void note_held_bytes();

  std::atomic<size_t> peak_bytes{0};  // The most that the query held while the operator worked.
  std::atomic<size_t> spilled_bytes{0};
};

// The process-wide memory limit: within a query, the value that it had when the query started.
size_t process_memory_limit();
// Sets the function that gives that limit outside a query. Config is in a higher layer.
void ask_for_process_limit_with(size_t (*limit)());

// How many threads are working for a query just now.
std::atomic<size_t>& running_queries();

// The bytes that were allocated when the process was last idle, which are those of its frames.
std::atomic<size_t>& resting_bytes();

}  // namespace frazil
