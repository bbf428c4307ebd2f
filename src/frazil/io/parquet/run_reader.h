// Parquet's hybrid of run-length encoding and bit packing, which holds dictionary indices,
// levels and Booleans.
//
// Each run starts with a varint. If that is even, half of it counts repeats of the one value that
// follows; if odd, half of it counts groups of eight values, packed lowest bit first.
#pragma once

#include <span>

#include "frazil/column/bitmap.h"
#include "frazil/io/byte_reader.h"

namespace frazil::parquet_io {

// Moves only forward. Throws ComputeError when asked for more values than there are.
class RunReader {
 public:
  RunReader() = default;
  // `bytes` lies in an allocated buffer, which outlives the reader. `width` is in bits.
  RunReader(const Buffer& bytes, size_t width);

  // Decodes `count` values from position `first`. It may write up to eight more to `out`.
  void read(size_t first, size_t count, uint32_t* out);
  // The values at `positions[i] + shift` (modulo 2^32), which ascend.
  void pick(std::span<const uint32_t> positions, uint32_t shift, uint32_t* out);

  // These three are for levels, and need a width of 1 to 7. This may write up to 32 more to `out`.
  void read_bytes(size_t first, size_t count, uint8_t* out);
  size_t count_equal(size_t first, size_t end, uint8_t level);
  // The position of the zero that follows `skipped` others from `first` on; `end` if none does.
  size_t find_zero(size_t first, size_t end, size_t skipped);

  // These two read from the start, and the second needs a width of 1.
  bool starts_with_repeats(uint32_t value, size_t count);
  Bitmap read_bits(size_t count);

 private:
  void seek(size_t position) {
    while (position >= run_end_) next_run();
  }
  void next_run();
  template <typename Repeats, typename Packed>
  void walk(size_t first, size_t end, size_t step, const Repeats& repeats, const Packed& packed);
  template <typename Unpacker>
  void read_with(size_t first, size_t count, uint32_t* out);

  ByteReader bytes_;
  size_t width_ = 0;
  size_t run_start_ = 0;
  size_t run_end_ = 0;
  const uint8_t* packed_ = nullptr;  // Null in a run of repeats.
  uint32_t repeated_ = 0;
};

}  // namespace frazil::parquet_io
