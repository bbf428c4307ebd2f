#include "frazil/memory/free_ranges.h"

#include <algorithm>
#include <cstdint>
#include <span>

namespace frazil {

void FreeRanges::add(Range range) {
  const std::span all(ranges_.data(), count_);
  size_t index = std::ranges::lower_bound(all, range.start, {}, &Range::start) - all.begin();
  if (index < count_ && ranges_[index].start == range.end()) {
    range.size += ranges_[index].size;
    erase(index);
  }
  if (index > 0 && ranges_[index - 1].end() == range.start) {
    range = {ranges_[index - 1].start, ranges_[index - 1].size + range.size};
    erase(--index);
  }
  insert(index, range);
}

char* FreeRanges::take(size_t size, size_t alignment) {
  const auto skipped = [alignment](const Range& range) {
    return -reinterpret_cast<uintptr_t>(range.start) & (alignment - 1);
  };
  size_t best = count_;
  for (size_t i = 0; i < count_; ++i) {
    if (ranges_[i].size < skipped(ranges_[i]) + size) continue;
    if (best == count_ || ranges_[i].size < ranges_[best].size) best = i;
  }
  if (best == count_) return nullptr;
  const Range range = ranges_[best];
  const Range before{range.start, skipped(range)};
  erase(best);
  insert(best, {before.end() + size, range.size - before.size - size});
  insert(best, before);
  return before.end();
}

FreeRanges::Range FreeRanges::take_shortest(size_t most) {
  const std::span all(ranges_.data(), count_);
  const size_t index = std::ranges::min_element(all, {}, &Range::size) - all.begin();
  const Range range = ranges_[index];
  const Range taken{range.start, std::min(most, range.size)};
  erase(index);
  insert(index, {taken.end(), range.size - taken.size});
  return taken;
}

void FreeRanges::insert(size_t index, Range range) {
  if (range.size == 0) return;
  std::copy_backward(&ranges_[index], ranges_.data() + count_, ranges_.data() + count_ + 1);
  ranges_[index] = range;
  ++count_;
  bytes_ += range.size;
}

void FreeRanges::erase(size_t index) {
  bytes_ -= ranges_[index].size;
  std::copy(ranges_.data() + index + 1, ranges_.data() + count_--, &ranges_[index]);
}

}  // namespace frazil
