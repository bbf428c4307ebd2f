#include "frazil/io/ipc/batch_ranges.h"

#include <algorithm>

#include "frazil/base/numbers.h"

namespace frazil::ipc {
namespace {

// A reader takes this much for a message of unknown length, and strings' heaps may add to it.
constexpr size_t kHeaderSlack = 1024;
// A column is looked for this part of the body before and after its guessed place.
constexpr size_t kMarginPart = 64;

}  // namespace

BatchRanges::BatchRanges(const Contents& contents, const Message& first_batch, size_t file_size)
    : contents_(contents),
      header_bytes_(first_batch.body_offset - contents.batches[0]),
      body_bytes_(std::max<size_t>(first_batch.body_size, 1)) {
  for (const size_t offset : contents.dictionaries) block_starts_.push_back(offset);
  for (const size_t offset : contents.batches) block_starts_.push_back(offset);
  block_starts_.push_back(file_size);
  std::ranges::sort(block_starts_);
  ArrayPlace place;
  size_t end = 0;
  for (const ArrayShape& shape : contents.columns->shapes) {
    column_starts_.push_back(end);
    size_t buffer = place.buffer;
    place.pass(shape, first_batch);
    for (; buffer < std::min(place.buffer, first_batch.buffers.size()); ++buffer) {
      const auto [offset, size] = first_batch.buffers[buffer];
      if (size > 0) end = std::max<size_t>(end, offset + size);
    }
  }
  column_starts_.push_back(end);
}

ByteRange BatchRanges::block_at(size_t offset) const {
  const auto* next = std::ranges::upper_bound(block_starts_, offset);
  return next == block_starts_.end() ? ByteRange() : ByteRange{offset, *next - offset};
}

std::vector<ByteRange> BatchRanges::of(std::span<const size_t> batches,
                                       std::span<const size_t> columns) const {
  std::vector<ByteRange> ranges;
  for (size_t i = 0; i < contents_.dictionaries.size() && !columns.empty(); ++i) {
    const ByteRange block = block_at(contents_.dictionaries[i]);
    ranges.push_back({block.offset, block.size + kHeaderSlack});
  }
  for (const size_t offset : batches) {
    const ByteRange block = block_at(offset);
    ranges.push_back({block.offset, header_bytes_ + kHeaderSlack});
    const size_t body = block.size - std::min(block.size, header_bytes_);
    const size_t margin = body / kMarginPart;
    const auto scaled = [&](size_t place) {
      return static_cast<size_t>(uint128_t{place} * body / body_bytes_);
    };
    for (const size_t column : columns) {
      const size_t first = std::max(scaled(column_starts_[column]), margin) - margin;
      const size_t end = std::min(scaled(column_starts_[column + 1]) + margin, body);
      ranges.push_back({block.offset + header_bytes_ + first, end - first});
    }
  }
  return ranges;
}

}  // namespace frazil::ipc
