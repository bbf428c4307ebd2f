// Ranges of addresses that are mapped and unused. Neighbours merge, so that blocks of any size can
// be cut from what others left. It never allocates. Not thread-safe.
#pragma once

#include <array>
#include <cstddef>

namespace frazil {

class FreeRanges {
 public:
  struct Range {
    char* start = nullptr;
    size_t size = 0;

    char* end() const { return start + size; }
  };

  size_t bytes() const { return bytes_; }
  // Both add() and take() need room for one more range.
  bool is_full() const { return count_ == ranges_.size(); }

  void add(Range range);
  // From the shortest range that has room, or else null. `alignment` is a power of two.
  char* take(size_t size, size_t alignment);
  // Up to `most` bytes of the shortest range, which is the least likely to be of use.
  Range take_shortest(size_t most);

 private:
  void insert(size_t index, Range range);
  void erase(size_t index);

  std::array<Range, 512> ranges_;  // By address.
  size_t count_ = 0;
  size_t bytes_ = 0;
};

}  // namespace frazil
