// Bytes that are read in order: a file's own, or what a decoder makes of them. Not thread-safe.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "frazil/memory/buffer.h"

namespace frazil {

// One stage of decoding, with a look ahead into what it gives.
class ByteStream {
 public:
  // What a stage asks of the one before it.
  static constexpr size_t kStepBytes = 256 << 10;

  ByteStream() = default;
  virtual ~ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  std::string_view& pending() { return pending_; }

  // Adds to pending(). False at the end.
  bool read_ahead(size_t bytes) {
    const Buffer buffer = Buffer::allocate(pending_.size() + bytes);
    const size_t kept = pending_.copy(buffer.as<char>(), pending_.size());
    const size_t added = produce({buffer.as<char>() + kept, bytes});
    buffer_ = buffer;
    pending_ = {buffer_.as<char>(), kept + added};
    return added > 0;
  }

  // The first bytes, which stay unread: enough for any magic number, unless there are no more.
  std::string_view start() {
    constexpr size_t kLeastBytes = 512;
    constexpr size_t kFirstBytes = 32 << 10;
    while (pending_.size() < kLeastBytes && read_ahead(kFirstBytes)) continue;
    return pending_;
  }

  // Zero only at the end. `out` has room for any character.
  size_t read(std::span<char> out) {
    if (pending_.empty()) return produce(out);
    const size_t count = pending_.copy(out.data(), out.size());
    pending_.remove_prefix(count);
    return count;
  }

 private:
  virtual size_t produce(std::span<char> out) = 0;

  Buffer buffer_;
  std::string_view pending_;
};

}  // namespace frazil
