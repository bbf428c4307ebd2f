// Decompression of whole blocks. Thread-safe.
#pragma once

#include <span>

#include "frazil/memory/buffer.h"

namespace frazil {

enum class Codec : uint8_t { None, Snappy, Gzip, Brotli, Zstd, Lz4, Lz4Hadoop };

// The `size` bytes that `input` stands for; anything else is a ComputeError. Both buffers are
// allocated ones. The result is a slice of the input if that holds the bytes as they are, and
// otherwise starts `shift` bytes after an aligned address.
Buffer decompress(Codec codec, const Buffer& input, size_t size, size_t shift = 0);

}  // namespace frazil
