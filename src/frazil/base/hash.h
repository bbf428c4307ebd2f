// Fast hashing for hash tables and partitioning. All 64 bits are well mixed.
#pragma once

#include <string_view>

#include "frazil/base/numbers.h"

namespace frazil {

inline constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
inline constexpr uint64_t kFractionOfPi = 0x243f6a8885a308d3;
inline constexpr uint64_t kFractionOfE = 0xb7e151628aed2a6b;

inline uint64_t fold_multiply(uint64_t left, uint64_t right) {
  const uint128_t product = static_cast<uint128_t>(left) * right;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

inline uint64_t hash_word(uint64_t word) {
  return fold_multiply(word ^ kFractionOfPi, kGoldenRatio) * kFractionOfE;
}

inline uint64_t hash_combine(uint64_t seed, uint64_t word) {
  return hash_word(seed * kGoldenRatio + word);
}

inline uint64_t hash_bytes(std::string_view bytes) {
  const char* data = bytes.data();
  const size_t size = bytes.size();
  uint64_t hash = size;
  if (size < 8) {
    for (size_t i = 0; i < size; ++i) hash = (hash << 8) | static_cast<uint8_t>(data[i]);
    return hash_word(hash);
  }
  for (size_t i = 0; i + 8 < size; i += 8) {
    hash = fold_multiply(hash ^ load<uint64_t>(data + i) ^ kFractionOfE, kGoldenRatio);
  }
  return hash_word(hash ^ load<uint64_t>(data + size - 8));
}

}  // namespace frazil
