#include "frazil/function/window/checked_sums.h"

#include <bit>

#include "frazil/function/cast.h"
#include "frazil/function/overflow.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/segments.h"

namespace frazil {
namespace {

// No value's magnitude is above two to this power. Null rows count too.
template <typename T>
int magnitude_digits(const Column& wide) {
  using Bits = std::make_unsigned_t<T>;
  return vectorized([values = wide.values<T>(), rows = wide.size()] {
    Bits seen = 0;
    for (size_t row = 0; row < rows; ++row)
      seen |= static_cast<Bits>(values[row] > 0 ? values[row] : Bits{0} - values[row]);
    return static_cast<int>(std::bit_width(seen));
  });
}

// The halves of 128-bit values are summed apart, and cannot overflow.
template <typename T>
Bitmap fit_in_128_bits(const Column& wide, const std::function<Column(const Column&)>& roll) {
  const Column highs =
      roll(map_values<T, int128_t>(wide, Int128, [](T value) { return value >> 64; }));
  const Column lows =
      roll(map_values<T, int128_t>(wide, Int128, [](T value) { return value & UINT64_MAX; }));
  return Bitmap::from_test(wide.size(), [&](size_t row) {
    const int128_t high = highs.values<int128_t>()[row] + (lows.values<int128_t>()[row] >> 64);
    return std::is_signed_v<T> ? fits_64_bits(high) : high >> 64 == 0;
  });
}

}  // namespace

Column checked_sums(const Column& values, size_t most_terms,
                    const std::function<Column(const Column&)>& roll) {
  const DataType& type = values.type();
  const size_t rows = values.size();
  const auto term_digits = static_cast<int>(std::bit_width(std::min(most_terms, rows)));
  Column wide = widen(values);
  if (wide.type() == Int64 && magnitude_digits<int64_t>(wide) + term_digits > 63)
    wide = cast_column(wide, Int128);
  const Column sums = roll(wide);
  Bitmap fits;
  if (type.width() < 16) {
    fits = cast_column(sums, type.physical(), /*strict=*/false).validity();
  } else if (type == UInt128) {
    fits = fit_in_128_bits<uint128_t>(wide, roll);
  } else if (const int digits = magnitude_digits<int128_t>(wide) + term_digits; digits > 126) {
    fits = fit_in_128_bits<int128_t>(wide, roll);
    const auto has_38_digits = [&](size_t row) {
      return fits_precision(sums.values<int128_t>()[row], kMaxDecimalPrecision);
    };
    if (type.is_decimal()) fits = intersect(fits, Bitmap::from_test(rows, has_38_digits), rows);
  }
  return flagged(narrow(sums, type), fits);
}

}  // namespace frazil
