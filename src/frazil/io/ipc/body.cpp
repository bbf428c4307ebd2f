#include "frazil/io/ipc/body.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "frazil/base/check.h"
#include "frazil/io/codec/seekable_range.h"

namespace frazil::ipc {
namespace {

// About what a decompressor holds for its window.
constexpr size_t kDecompressorBytes = size_t{3} << 20;
// No codec of the format packs more tightly than this.
constexpr size_t kGreatestRatio = 1 << 16;

void check_within(const StoredRange& range, size_t offset, size_t size) {
  if (offset > range.size || size > range.size - offset) {
    fail<ComputeError>("a buffer is too short for its values");
  }
}

}  // namespace

void Body::fetch(std::span<const size_t> buffers, size_t gap_bytes, size_t most_bytes) {
  std::vector<Message::Place> runs;
  for (const size_t buffer : buffers) {
    if (buffer >= message_.buffers.size() || message_.buffers[buffer].size == 0) continue;
    const auto [offset, size] = message_.buffers[buffer];
    const size_t end = runs.empty() ? 0 : runs.back().offset + runs.back().size;
    if (runs.empty() || offset < end || offset > end + gap_bytes) runs.push_back({offset, 0});
    runs.back().size = offset + size - runs.back().offset;
  }
  size_t bytes = 0;
  for (const Message::Place& run : runs) bytes += run.size;
  if (bytes > most_bytes) return;
  for (const auto [offset, size] : runs) {
    fetched_[offset] = memory_file({}, file_.read(message_.body_offset + offset, size)).open();
  }
}

Body::OpenBuffer& Body::open(size_t buffer) {
  if (const auto known = buffers_.find(buffer); known != buffers_.end()) return known->second;
  if (buffer >= message_.buffers.size()) fail<ComputeError>("a batch has too few buffers");
  const auto [offset, size] = message_.buffers[buffer];
  StoredRange range{&file_, size == 0 ? 0 : message_.body_offset + offset, size, Codec::None, size};
  if (auto run = fetched_.upper_bound(offset); run != fetched_.begin() && size > 0) {
    const auto& [start, bytes] = *--run;
    if (offset + size <= start + bytes->size())
      range = {bytes.get(), offset - start, size, Codec::None, size};
  }
  // A compressed buffer starts with its length, or with -1 if it was left as it is.
  if (message_.codec != Codec::None && size > 0) {
    int64_t length = 0;
    check_within(range, 0, sizeof(length));
    range.file->read(range.offset, sizeof(length), &length);
    range.offset += sizeof(length);
    range.size = range.stored_size -= sizeof(length);
    if (length != -1) {
      range.codec = message_.codec;
      range.size = length;
    }
    if (range.size / kGreatestRatio > size) fail<ComputeError>("a buffer claims {} bytes", length);
  }
  return buffers_.emplace(buffer, OpenBuffer{range}).first->second;
}

Buffer Body::read_whole(size_t buffer) { return decompress_whole(open(buffer).range); }

bool Body::hold(OpenBuffer& buffer, size_t bytes) {
  room_ += std::exchange(buffer.held, 0);
  if (bytes > room_) return false;
  room_ -= buffer.held = bytes;
  return true;
}

void Body::keep(OpenBuffer& buffer) {
  if (buffer.whole || buffer.seekable) return;
  buffer.stream.reset();
  if (hold(buffer, buffer.range.size)) {
    buffer.whole = RangeStream(buffer.range).take(buffer.range.size);
  } else {
    buffer.seekable = seekable_range(buffer.range);
  }
}

Buffer Body::read(size_t number, size_t offset, size_t size) {
  OpenBuffer& buffer = open(number);
  const StoredRange& range = buffer.range;
  check_within(range, offset, size);
  buffer.is_used = true;
  if (size == 0) return Buffer::allocate(0);
  if (range.codec == Codec::None) return range.file->read(range.offset + offset, size);
  if (!buffer.whole && !buffer.seekable && !buffer.stream && range.size > kDecompressorBytes &&
      hold(buffer, kDecompressorBytes)) {
    buffer.stream.emplace(range);
  }
  if (buffer.stream && offset >= range.size - buffer.stream->remaining()) {
    buffer.stream->drop(offset - (range.size - buffer.stream->remaining()));
    return buffer.stream->peek(size);
  }
  keep(buffer);
  return buffer.whole ? buffer.whole.slice(offset, size) : buffer.seekable->read(offset, size);
}

void Body::read_scattered(size_t number, size_t offset, size_t size, uint8_t* out) {
  OpenBuffer& buffer = open(number);
  check_within(buffer.range, offset, size);
  buffer.is_used = true;
  keep(buffer);
  if (buffer.whole) {
    std::memcpy(out, buffer.whole.data() + offset, size);
  } else {
    buffer.seekable->read(offset, size, out);
  }
}

void Body::forget_unused() {
  for (auto& [number, buffer] : buffers_) {
    if (std::exchange(buffer.is_used, false) || buffer.held == 0) continue;
    hold(buffer, 0);
    buffer.whole = {};
    buffer.stream.reset();
  }
}

}  // namespace frazil::ipc
