// The bytes that a range of a file decompresses to, read from their start, a part at a time. It
// holds only the part that was last asked for, so the whole may be far larger than memory.
#pragma once

#include <memory>

#include "frazil/fs/input_file.h"
#include "frazil/io/codec/codec.h"

namespace frazil {

struct StoredRange {
  const InputFile* file;  // It outlives its streams.
  size_t offset;
  size_t stored_size;
  Codec codec;
  size_t size;  // Decompressed.
};

// In one call, which is quicker than a stream. Throws ComputeError.
Buffer decompress_whole(const StoredRange& range);

// Throws ComputeError where the range is damaged, or has fewer bytes than are asked for.
class RangeStream {
 public:
  class Source;

  explicit RangeStream(const StoredRange& range);
  explicit RangeStream(Buffer whole);  // An allocated buffer.
  RangeStream(RangeStream&&) noexcept;
  RangeStream& operator=(RangeStream&&) noexcept;
  ~RangeStream();

  size_t remaining() const { return ready_.size() + unread_; }
  // The next bytes, or all that remain if they are fewer. They lie in an allocated buffer.
  Buffer peek(size_t count);
  Buffer take(size_t count);
  void drop(size_t count);

 private:
  std::unique_ptr<Source> source_;
  Buffer ready_ = Buffer::allocate(0);
  size_t unread_ = 0;
};

}  // namespace frazil
