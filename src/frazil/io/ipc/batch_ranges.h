// Which bytes of a remote IPC file a reader of some batches will need.
//
// Only a batch's own message tells where its columns lie. So those of the first batch stand for
// all, scaled to each one's size, and a reader asks for what that guess has missed.
#pragma once

#include <span>

#include "frazil/io/ipc/message.h"
#include "frazil/io/ipc/stored_schema.h"
#include "frazil/plan/remote_ranges.h"

namespace frazil::ipc {

class BatchRanges {
 public:
  // `contents` outlives it.
  BatchRanges(const Contents& contents, const Message& first_batch, size_t file_size);

  // `batches` are the offsets of their messages.
  std::vector<ByteRange> of(std::span<const size_t> batches, std::span<const size_t> columns) const;

 private:
  ByteRange block_at(size_t offset) const;

  const Contents& contents_;
  Vector<size_t> block_starts_;  // Sorted, and followed by the file's size.
  size_t header_bytes_;
  size_t body_bytes_;
  Vector<size_t> column_starts_;  // Within the first batch's body, and followed by its size.
};

}  // namespace frazil::ipc
