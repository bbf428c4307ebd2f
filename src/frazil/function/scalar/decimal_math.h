// Exact arithmetic on the 128-bit integers that hold Decimal values.
#pragma once

#include <array>

#include "frazil/base/numbers.h"
#include "frazil/column/data_type.h"

namespace frazil {

inline constexpr auto kPowersOfTen = [] {
  std::array<int128_t, kMaxDecimalPrecision + 1> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// Products and quotients gain decimals only up to here, which leaves 20 digits before the point.
inline constexpr int kMostGainedScale = 18;

inline bool fits_precision(int128_t value, int precision) {
  return value < kPowersOfTen[precision] && value > -kPowersOfTen[precision];
}

inline bool fits_64_bits(int128_t value) { return static_cast<int64_t>(value) == value; }

inline uint128_t magnitude_of(int128_t value) {
  return value < 0 ? -static_cast<uint128_t>(value) : static_cast<uint128_t>(value);
}

// Whether a truncated quotient rounds away from zero: to nearest, ties to even.
template <typename Unsigned>
bool rounds_up(Unsigned quotient, Unsigned remainder, Unsigned divisor) {
  return remainder + (quotient & 1) > divisor - remainder;
}

// As multiply_divide, through a 256-bit product.
bool multiply_divide_wide(int128_t left, int128_t right, int128_t divisor, int128_t& result);

// `left * right / divisor`, rounded to nearest with ties to even. False if that needs more than 38
// digits, or if the divisor is zero.
inline bool multiply_divide(int128_t left, int128_t right, int128_t divisor, int128_t& result) {
  int64_t product = 0;
  if (!fits_64_bits(left) || !fits_64_bits(right) || !fits_64_bits(divisor) || divisor <= 0 ||
      __builtin_mul_overflow(static_cast<int64_t>(left), static_cast<int64_t>(right), &product)) {
    return multiply_divide_wide(left, right, divisor, result);
  }
  const uint64_t magnitude = product < 0 ? -static_cast<uint64_t>(product) : product;
  const auto by = static_cast<uint64_t>(divisor);
  const int128_t rounded = magnitude / by + (rounds_up(magnitude / by, magnitude % by, by) ? 1 : 0);
  result = product < 0 ? -rounded : rounded;
  return true;
}

}  // namespace frazil
