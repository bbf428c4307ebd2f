#include "frazil/base/numbers.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace frazil {
namespace {

constexpr int kFractionBits = 10;
constexpr int kSmallestExponent = -14;
constexpr unsigned kInfinity = 0x7c00;
constexpr unsigned kQuietNan = 0x7e00;
constexpr unsigned kSign = 0x8000;

}  // namespace

Half Half::from(double value) {
  const unsigned sign = std::signbit(value) ? kSign : 0;
  const double magnitude = std::fabs(value);
  if (std::isnan(value)) return {static_cast<uint16_t>(sign | kQuietNan)};
  if (magnitude >= 65536) return {static_cast<uint16_t>(sign | kInfinity)};
  const int exponent = std::max(std::ilogb(magnitude), kSmallestExponent);
  const auto steps =
      static_cast<unsigned>(std::nearbyint(std::ldexp(magnitude, kFractionBits - exponent)));
  // The leading one of `steps` carries into the exponent, which also covers rounding up to it.
  const unsigned bits = (static_cast<unsigned>(exponent - kSmallestExponent) << kFractionBits);
  return {static_cast<uint16_t>(sign | (bits + steps))};
}

float Half::to_float() const {
  const int exponent = (bits >> kFractionBits) & 0x1f;
  const int fraction = bits & 0x3ff;
  float magnitude = 0;
  if (exponent == 0x1f) {
    magnitude = fraction == 0 ? std::numeric_limits<float>::infinity()
                              : std::numeric_limits<float>::quiet_NaN();
  } else {
    const int significand = exponent == 0 ? fraction : fraction | (1 << kFractionBits);
    magnitude = std::ldexp(static_cast<float>(significand),
                           std::max(exponent, 1) - 1 + kSmallestExponent - kFractionBits);
  }
  return (bits & kSign) != 0 ? -magnitude : magnitude;
}

}  // namespace frazil
