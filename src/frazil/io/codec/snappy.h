// Decompresses Snappy's raw format. It is ours because it takes most of a typical Parquet scan, and
// pages of numbers, with two short elements for each value, are where general decoders are slowest.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "frazil/memory/buffer.h"

namespace frazil {

// False unless the input is well formed and fills the output exactly. Touches nothing outside them.
bool decompress_snappy(std::span<const uint8_t> input, std::span<uint8_t> output);

// Decompresses a block in parts. It remembers the last 64 KiB of output: the format allows copies
// from further back, but few compressors make them.
class SnappyStream {
 public:
  explicit SnappyStream(size_t size);

  // Removes what it uses from `input`, and returns the bytes written, or zero for want of input.
  // None if the block is corrupt or copies from further back, which decompress_snappy() can tell.
  std::optional<size_t> run(std::string_view& input, std::span<uint8_t> out);

 private:
  bool decode_more(std::string_view& input, size_t wanted);

  size_t undecoded_;
  bool has_length_ = false;
  size_t literal_left_ = 0;
  Buffer window_;
  size_t given_ = 0;  // Positions in the window.
  size_t decoded_ = 0;
};

}  // namespace frazil
