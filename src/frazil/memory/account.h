// Whose memory a thread allocates: which query it counts against, and which operator it is
// reported for. A query's context installs these on each thread that works for it.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace frazil {

// One query's share. Thread-safe.
class MemoryAccount {
 public:
  // Null outside a query.
  static MemoryAccount* current();
  // Returns the one that it replaces on this thread.
  static MemoryAccount* install(MemoryAccount* account);

  // What the query's threads have allocated and not freed.
  size_t held_bytes() const { return static_cast<size_t>(std::max<ptrdiff_t>(held_bytes_, 0)); }
  void add_held_bytes(ptrdiff_t bytes) { held_bytes_ += bytes; }

  size_t own_limit = SIZE_MAX;      // On the bytes that it holds.
  size_t process_limit = SIZE_MAX;  // On all the process's, as it was when the query started.

 private:
  std::atomic<ptrdiff_t> held_bytes_{0};
};

// What one operator of a profiled query did with memory. Any thread may add to it.
struct MemoryFigures {
  // Null unless this thread works for a profiled operator.
  static MemoryFigures* current();
  static MemoryFigures* install(MemoryFigures* figures);

  // Takes in what the thread's query holds now.
  void note_held_bytes();

  std::atomic<size_t> peak_bytes{0};  // The most that the query held while the operator worked.
  std::atomic<size_t> spilled_bytes{0};
};

// The limit on the process's memory that binds this thread.
size_t process_memory_limit();
// Names the function that gives that limit outside a query.
void ask_for_process_limit_with(size_t (*limit)());

// How many threads are working for a query just now.
std::atomic<size_t>& running_queries();

// What the program held in frames when no query last ran.
std::atomic<size_t>& resting_bytes();

}  // namespace frazil
