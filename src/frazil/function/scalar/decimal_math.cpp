#include "frazil/function/scalar/decimal_math.h"

namespace frazil {
namespace {

struct Wide {
  uint128_t high;
  uint128_t low;
};

Wide multiply(uint128_t left, uint128_t right) {
  const auto low_half = [](uint128_t value) { return uint128_t{static_cast<uint64_t>(value)}; };
  const uint128_t lows = low_half(left) * low_half(right);
  const uint128_t first_cross = (left >> 64) * low_half(right) + (lows >> 64);
  const uint128_t second_cross = low_half(left) * (right >> 64) + low_half(first_cross);
  return {(left >> 64) * (right >> 64) + (first_cross >> 64) + (second_cross >> 64),
          (second_cross << 64) | low_half(lows)};
}

}  // namespace

bool multiply_divide_wide(int128_t left, int128_t right, int128_t divisor, int128_t& result) {
  const uint128_t by = magnitude_of(divisor);
  auto [remainder, quotient] = multiply(magnitude_of(left), magnitude_of(right));
  if (remainder >= by) return false;
  if (remainder == 0) {
    remainder = quotient % by;
    quotient /= by;
  } else {
    // Long division: the product's low half shifts out of `quotient` as the result shifts in.
    for (int bit = 0; bit < 128; ++bit) {
      remainder = (remainder << 1) | (quotient >> 127);
      quotient <<= 1;
      if (remainder >= by) {
        remainder -= by;
        quotient |= 1;
      }
    }
  }
  const auto limit = static_cast<uint128_t>(kPowersOfTen[kMaxDecimalPrecision]);
  if (quotient >= limit) return false;
  if (rounds_up(quotient, remainder, by)) ++quotient;
  const bool negative = ((left < 0) != (right < 0)) != (divisor < 0);
  result = negative ? -static_cast<int128_t>(quotient) : static_cast<int128_t>(quotient);
  return quotient < limit;
}

}  // namespace frazil
