// Compares values in blocks of 64, each of which gives one word of a bitmap.
#pragma once

#include <cstddef>
#include <cstdint>

#include "frazil/base/numbers.h"

namespace frazil {

// NaN equals itself, and is the greatest float.
enum class BlockTest : uint8_t { Equal, Less };

template <typename T>
struct BlockSequence {
  const T* values;
  bool repeats;  // Whether `values` is one block that stands for all, as for a constant.
};

// Sets `words[w]` to the results for block `w`, XORed with `flip`. Returns the number of blocks
// done: all of them, or none without SIMD, which leaves them to the caller's plain loop. `T` is a
// float or an integer of up to 64 bits, which for Equal is unsigned.
template <BlockTest kTest, typename T>
size_t compare_blocks_with_simd(BlockSequence<T> left, BlockSequence<T> right, size_t blocks,
                                uint64_t flip, uint64_t* words);

// Which 16-byte values of a block agree in their first eight bytes, and which in their last.
struct EqualHalves {
  uint64_t heads = 0;
  uint64_t tails = 0;
};

// Compares up to 64 pairs of 16-byte values.
EqualHalves equal_halves(const void* left, const void* right, size_t count);

}  // namespace frazil
