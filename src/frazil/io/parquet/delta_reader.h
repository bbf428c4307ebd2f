// Parquet's DELTA_BINARY_PACKED encoding, of integers and of the lengths of strings.
//
// After a header with the first value come blocks of differences. Each block states its least
// difference, and then bit-packs the excess over that in miniblocks, each with a width of its own.
#pragma once

#include <span>

#include "frazil/io/byte_reader.h"

namespace frazil::parquet_io {

// Throws EndOfBytes when asked for more values than there are.
class DeltaReader {
 public:
  explicit DeltaReader(Buffer bytes);  // An allocated buffer.

  // How many of the bytes the encoded values take. Call it before read().
  size_t encoded_size() const;
  void read(std::span<uint32_t> out);
  void read(std::span<uint64_t> out);

 private:
  void next_miniblock();
  template <typename T>
  void read_values(std::span<T> out);

  Buffer bytes_;
  ByteReader reader_;
  size_t miniblocks_ = 0;  // In a block.
  size_t miniblock_size_ = 0;
  size_t unread_ = 0;
  bool is_at_first_ = true;
  uint64_t last_ = 0;

  uint64_t least_ = 0;
  std::span<const uint8_t> widths_;  // Of the block's later miniblocks.
  const uint8_t* packed_ = nullptr;
  size_t width_ = 0;
  size_t next_ = 0;  // Within the miniblock.
  size_t end_ = 0;
};

}  // namespace frazil::parquet_io
