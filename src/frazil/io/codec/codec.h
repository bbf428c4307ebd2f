// Compression of whole blocks, which is thread-safe, and decompression of streams.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "frazil/memory/buffer.h"

namespace arrow::util {
class Decompressor;
}

namespace frazil {

enum class Codec : uint8_t { None, Snappy, Gzip, Brotli, Zstd, Lz4, Lz4Hadoop, Lz4Frame, Bzip2 };

// Decompresses `input`, and throws ComputeError unless that gives exactly `size` bytes. Input and
// result are padded buffers from Buffer::allocate. The result is a slice of the input if that holds
// the bytes uncompressed, and otherwise starts `shift` bytes after an aligned address.
Buffer decompress(Codec codec, const Buffer& input, size_t size, size_t shift = 0);

// The compression level to use; none for a codec without levels. Throws ArgumentError.
std::optional<int> compression_level(Codec codec, std::optional<int> wanted);
Buffer compress(Codec codec, std::optional<int> level, std::string_view input);

// Decompresses any number of concatenated members or frames.
class StreamDecompressor {
 public:
  explicit StreamDecompressor(Codec codec);

  // Removes what it uses from `input`, and returns the bytes written. Throws ComputeError.
  size_t run(std::string_view& input, std::span<char> out);
  bool is_between_members() const;

 private:
  std::shared_ptr<arrow::util::Decompressor> decompressor_;
};

}  // namespace frazil
