// Divides many integers by one positive number, rounding down.
#pragma once

#include <cstdint>
#include <utility>

#include "frazil/base/numbers.h"

namespace frazil {

// Multiplies by the reciprocal, which is several times quicker than dividing. The estimate is at
// most one too low.
class ConstantDivisor {
 public:
  explicit ConstantDivisor(uint64_t divisor)
      : divisor_(divisor), reciprocal_(UINT64_MAX / divisor) {}

  // For a negative value, rounding down is the complement of dividing its complement.
  template <typename T>
  T divide(T value, bool wants_remainder) const {
    const uint64_t sign = std::cmp_less(value + 0, 0) ? UINT64_MAX : 0;
    const uint64_t size = static_cast<uint64_t>(value + 0) ^ sign;
    auto quotient = static_cast<uint64_t>((uint128_t{size} * reciprocal_) >> 64);
    quotient += size - quotient * divisor_ >= divisor_ ? 1 : 0;
    quotient ^= sign;
    return static_cast<T>(wants_remainder ? (size ^ sign) - quotient * divisor_ : quotient);
  }

 private:
  uint64_t divisor_;
  uint64_t reciprocal_;
};

}  // namespace frazil
