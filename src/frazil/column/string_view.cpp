#include "frazil/column/string_view.h"

#include <algorithm>

#include "frazil/base/check.h"

namespace frazil {
namespace {

// Heaps double up to this size, so little is wasted in the last one.
constexpr size_t kLargestGrownHeap = size_t{4} << 20;
// Pieces that share a heap tend to arrive together, so a short look back finds most repeats.
constexpr size_t kAdoptionLookBack = 8;

}  // namespace

void HeapWriter::reserve(size_t bytes) {
  if (bytes > room_) open_heap(std::min(bytes, View::kMaxSize));
}

void HeapWriter::open_heap(size_t bytes) {
  if (bytes > View::kMaxSize) {
    fail<ComputeError>("a string of {} bytes is beyond the limit of {}", bytes, View::kMaxSize);
  }
  const size_t size = std::max(bytes, std::min(2 * (used_ + room_), kLargestGrownHeap));
  Buffer heap = Buffer::allocate(size);
  if (room_ > 0) heaps_[open_] = heaps_[open_].slice(0, used_);
  heaps_.push_back(std::move(heap));
  open_ = static_cast<uint32_t>(heaps_.size() - 1);
  used_ = 0;
  room_ = size;
}

uint32_t HeapWriter::adopt(const Buffer& heap) {
  const size_t first = heaps_.size() - std::min(heaps_.size(), kAdoptionLookBack);
  for (size_t i = first; i < heaps_.size(); ++i) {
    if (heaps_[i].data() == heap.data() && heaps_[i].size() == heap.size()) {
      return static_cast<uint32_t>(i);
    }
  }
  heaps_.push_back(heap);
  return static_cast<uint32_t>(heaps_.size() - 1);
}

std::shared_ptr<const Heaps> HeapWriter::finish() {
  if (room_ > 0) heaps_[open_] = heaps_[open_].slice(0, used_);
  auto heaps = heaps_.empty() ? nullptr : std::make_shared<const Heaps>(std::move(heaps_));
  *this = {};
  return heaps;
}

}  // namespace frazil
