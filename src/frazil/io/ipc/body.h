// The buffers of one message, read in parts. Not thread-safe.
//
// Parts mostly ascend, so a large compressed buffer is decompressed as they come. One that is read
// out of order, or for which there is no room, is decompressed once and kept, in memory or on disk.
#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "frazil/io/codec/range_stream.h"
#include "frazil/io/ipc/message.h"

namespace frazil::ipc {

class Body {
 public:
  // `file` and `message` outlive it. It keeps no more than about `held_bytes` in memory.
  Body(const InputFile& file, const Message& message, size_t held_bytes)
      : file_(file), message_(message), room_(held_bytes) {}

  // Fetches these buffers in few reads, if that takes no more than `most_bytes`. A read goes on
  // over a gap of up to `gap_bytes`. Call it before anything else.
  void fetch(std::span<const size_t> buffers, size_t gap_bytes, size_t most_bytes);

  size_t size_of(size_t buffer) { return open(buffer).range.size; }  // Decompressed.
  Buffer read_whole(size_t buffer);
  // These throw ComputeError beyond the buffer's end. The second is for many short reads.
  Buffer read(size_t buffer, size_t offset, size_t size);
  void read_scattered(size_t buffer, size_t offset, size_t size, uint8_t* out);

  // Lets go of the buffers that were not read since the last call.
  void forget_unused();

 private:
  struct OpenBuffer {
    StoredRange range;
    Buffer whole = {};
    std::optional<RangeStream> stream = {};
    std::shared_ptr<const InputFile> seekable = {};
    size_t held = 0;
    bool is_used = false;
  };

  OpenBuffer& open(size_t buffer);
  bool hold(OpenBuffer& buffer, size_t bytes);
  void keep(OpenBuffer& buffer);

  const InputFile& file_;
  std::map<size_t, std::shared_ptr<const InputFile>> fetched_;  // By offset in the body.
  const Message& message_;
  size_t room_;
  std::unordered_map<size_t, OpenBuffer> buffers_;
};

}  // namespace frazil::ipc
