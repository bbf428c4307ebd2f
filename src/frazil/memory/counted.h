// Counts the headers of columns and frames against the limit. They come from the system's
// allocator, and outweigh the values where there are many small frames or pieces.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace frazil {

// Counts some bytes for as long as it lives. Throws MemoryLimitError if they do not fit.
class CountedBytes {
 public:
  explicit CountedBytes(size_t bytes);
  ~CountedBytes();
  CountedBytes(const CountedBytes&) = delete;
  CountedBytes& operator=(const CountedBytes&) = delete;

 private:
  size_t bytes_;
};

// What the system's allocator adds to each block, with rounding.
inline constexpr size_t kHeapOverhead = 16;

// An object that is counted, with `other_bytes` that it owns.
template <typename T>
struct Counted : T {
  Counted(T&& value, size_t other_bytes)
      : T(std::move(value)), counted(sizeof(Counted) + 2 * kHeapOverhead + other_bytes) {}

  CountedBytes counted;
};

template <typename T>
std::shared_ptr<const T> make_counted(T value, size_t other_bytes = 0) {
  return std::make_shared<const Counted<T>>(std::move(value), other_bytes);
}

}  // namespace frazil
