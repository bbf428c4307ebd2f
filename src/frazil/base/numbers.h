// The number types that C++20 lacks, and unaligned access to memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "frazil/base/export.h"

namespace frazil {

using int128_t = __int128;
using uint128_t = unsigned __int128;

// An IEEE 754 binary16 value. It only stores: arithmetic goes through float.
struct FRAZIL_EXPORT Half {
  uint16_t bits;

  static Half from(double value);  // Rounds to nearest, ties to even.
  float to_float() const;
};

template <typename T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

template <typename T>
void store(void* address, T value) {
  std::memcpy(address, &value, sizeof(T));
}

constexpr size_t divide_up(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }
constexpr size_t round_up(size_t value, size_t step) { return divide_up(value, step) * step; }

// A word whose lowest `count` bits are set, for 0 to 64.
constexpr uint64_t low_bits(size_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

}  // namespace frazil
