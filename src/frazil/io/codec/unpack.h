// A file's bytes in order, with its compression undone. That is told by its first bytes, and not by
// its name.
#pragma once

#include "frazil/fs/input_file.h"
#include "frazil/io/codec/byte_stream.h"

namespace frazil {

class FileBytes final : public ByteStream {
 public:
  explicit FileBytes(const ScanFile& file);

  size_t offset() const { return offset_; }

 private:
  size_t produce(std::span<char> out) override;

  ScanFile file_;
  size_t size_;
  size_t offset_ = 0;
};

struct Unpacked {
  std::unique_ptr<ByteStream> bytes;
  std::string_view compression;  // "gzip", "zstd", "bzip2", "xz", "lz4", "zip", or empty.
};

// `stored` reads `file`, and has given nothing yet.
Unpacked unpack(std::unique_ptr<ByteStream> stored, const ScanFile& file);

}  // namespace frazil
