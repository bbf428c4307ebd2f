// Arithmetic on eight decimal digits in one word (SWAR), for the code that reads and writes numbers
// and dates. Each byte holds a digit, and the lowest byte the most significant one, as in text.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace frazil::swar {

inline constexpr uint64_t kEachByte = 0x0101010101010101;
inline constexpr uint64_t kZeros = kEachByte * '0';

// Whether eight bytes, from which '0' has been subtracted, are all from 0 to 9.
inline bool are_digits(uint64_t word) {
  return ((word | (word + kEachByte * 0x76)) & (kEachByte * 0x80)) == 0;
}

// The value of eight such digits. Neighbours are joined three times: into pairs, fours and the
// whole.
inline uint64_t join_digits(uint64_t word) {
  word = (word * (10 * 256 + 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (100 * 65536 + 1) >> 16) & 0x0000FFFF0000FFFF;
  return word * ((uint64_t{10'000} << 32) + 1) >> 32;
}

// The reverse, for a value below 10^8: it is split three times, all parts at once.
[[gnu::always_inline]] inline uint64_t spread_digits(uint32_t value) {
  const uint64_t fours = value / 10'000 | uint64_t{value % 10'000} << 32;
  const uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000007F0000007F;
  const uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
  return tens | (twos - tens * 10) << 8;
}

// 5^27 is the last below 2^63.
inline constexpr auto kFives = [] {
  std::array<uint64_t, 28> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 5;
  return powers;
}();

}  // namespace frazil::swar
