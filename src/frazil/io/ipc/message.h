// The messages of Arrow IPC: each has metadata that lists its arrays and buffers, and then a body.
// We read them ourselves, since Arrow's readers only load a record batch whole.
#pragma once

#include <optional>

#include "frazil/fs/input_file.h"
#include "frazil/io/codec/codec.h"
#include "frazil/memory/vector.h"

namespace frazil::ipc {

struct Message {
  enum class Kind : uint8_t { Schema = 1, Dictionary = 2, Batch = 3 };
  struct Node {
    uint64_t length;
    uint64_t null_count;
  };
  struct Place {
    uint64_t offset;  // Within the body.
    uint64_t size;
  };

  Kind kind = Kind::Batch;
  size_t body_offset = 0;
  size_t body_size = 0;
  bool unions_have_validity = false;  // As they did before version 5 of the format.

  size_t rows = 0;
  Codec codec = Codec::None;
  // The arrays and their buffers, parents first.
  Vector<Node> nodes;
  Vector<Place> buffers;
  Vector<uint64_t> heap_counts;  // For each array of string views.

  int64_t dictionary_id = 0;
  bool is_delta = false;

  size_t end() const { return body_offset + body_size; }
};

// None at the end of a stream. Throws ComputeError.
std::optional<Message> read_message(const InputFile& file, size_t offset);

}  // namespace frazil::ipc
