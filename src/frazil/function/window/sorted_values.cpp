#include "frazil/function/window/sorted_values.h"

#include <algorithm>

#include "frazil/function/order/ranking.h"

namespace frazil {
namespace {

// Moving a block's values and counting through the blocks balance at about this size, or at a
// multiple of the number of blocks where that is more.
constexpr size_t kBlockValues = 512;
constexpr size_t kValuesPerBlockCounted = 16;

auto is_below(double value) {
  return [value](double other) { return sorts_before(other, value); };
}

auto is_up_to(double value) {
  return [value](double other) { return !sorts_before(value, other); };
}

}  // namespace

template <typename Test>
size_t SortedValues::block_after(const Test& is_before) const {
  const auto ends_before = [&](const Vector<double>& block) {
    return is_before(block[block.size() - 1]);
  };
  return std::partition_point(blocks_.begin(), blocks_.end() - 1, ends_before) - blocks_.begin();
}

template <typename Test>
size_t SortedValues::count(const Test& is_before) const {
  const size_t last = block_after(is_before);
  size_t count = std::ranges::partition_point(blocks_[last], is_before) - blocks_[last].begin();
  for (size_t i = 0; i < last; ++i) count += blocks_[i].size();
  return count;
}

double SortedValues::operator[](size_t place) const {
  auto block = blocks_.begin();
  for (; place >= block->size(); ++block) place -= block->size();
  return (*block)[place];
}

size_t SortedValues::count_below(double value) const { return count(is_below(value)); }
size_t SortedValues::count_up_to(double value) const { return count(is_up_to(value)); }

bool SortedValues::contains(double value) const {
  const Vector<double>& block = blocks_[block_after(is_below(value))];
  const double* place = std::ranges::partition_point(block, is_below(value));
  return place != block.end() && !sorts_before(value, *place);
}

void SortedValues::clear() {
  blocks_.resize(1);
  blocks_[0].clear();
  size_ = 0;
}

void SortedValues::insert(double value) {
  const auto block = blocks_.begin() + static_cast<ptrdiff_t>(block_after(is_up_to(value)));
  double* last = block->extend(1);
  double* place = std::partition_point(block->begin(), last, is_up_to(value));
  std::copy_backward(place, last, last + 1);
  *place = value;
  ++size_;
  if (block->size() <= std::max(kBlockValues, kValuesPerBlockCounted * blocks_.size())) return;
  Vector<double> upper(block->size() / 2);
  std::copy(block->end() - upper.size(), block->end(), upper.begin());
  block->resize(block->size() - upper.size());
  blocks_.insert(block + 1, std::move(upper));
}

void SortedValues::erase(double value) {
  const auto block = blocks_.begin() + static_cast<ptrdiff_t>(block_after(is_below(value)));
  double* place = std::ranges::partition_point(*block, is_below(value));
  std::copy(place + 1, block->end(), place);
  block->resize(block->size() - 1);
  --size_;
  if (block->empty() && blocks_.size() > 1) blocks_.erase(block);
}

}  // namespace frazil
