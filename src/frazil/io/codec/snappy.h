// Decompresses Snappy's raw format. It is ours because it takes most of a typical Parquet scan, and
// pages of numbers, with two short elements for each value, are where general decoders are slowest.
#pragma once

#include <cstdint>
#include <span>

namespace frazil {

// False unless the input is well formed and fills the output exactly. Touches nothing outside them.
bool decompress_snappy(std::span<const uint8_t> input, std::span<uint8_t> output);

}  // namespace frazil
