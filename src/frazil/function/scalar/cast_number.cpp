// Casts among Boolean and the numbers. Rare pairs go through Float64 or Int128, which keeps the
// number of loops down.
#include <bit>
#include <cmath>
#include <limits>

#include "frazil/function/scalar/conversion.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/scalar/float_program.h"
#include "frazil/function/scalar/narrow_decimals.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

int value_bits(const DataType& integer) {
  return static_cast<int>(8 * integer.width()) - (integer.is_signed_integer() ? 1 : 0);
}

// Nulls the rows outside [least, most]. Most batches have none, and then cost one vector pass.
template <typename T>
Column keep_within(const Column& column, T least, T most) {
  const T* values = column.values<T>();
  const auto within = [=](size_t row) { return (values[row] >= least) & (values[row] <= most); };
  const bool all_within = vectorized([within, rows = column.size()] {
    int outside = 0;
    for (size_t row = 0; row < rows; ++row) outside |= within(row) ? 0 : 1;
    return outside == 0;
  });
  return all_within ? column : column.keep_valid(Bitmap::from_test(column.size(), within));
}

Conversion integer_to_integer(const DataType& from, const DataType& to, bool wrap) {
  const int lost_bits = std::max(0, value_bits(from) - value_bits(to));
  const bool loses_sign = from.is_signed_integer() && !to.is_signed_integer();
  const bool partial = !wrap && (lost_bits > 0 || loses_sign);
  const auto run = [=](const Column& column) {
    return dispatch_integer(from.storage(), [&]<typename T>(T) {
      using Limits = std::numeric_limits<T>;
      const auto least = static_cast<T>(loses_sign ? 0 : Limits::min() >> lost_bits);
      const auto most = static_cast<T>(Limits::max() >> lost_bits);
      const Column kept = partial ? keep_within<T>(column, least, most) : column;
      return dispatch_width(to.width(), [&]<typename Out>(Out) {
        if constexpr (sizeof(Out) == sizeof(T)) {
          return Column::of_values(to, kept.buffer(), kept.validity());
        } else {
          return map_values<T, Out>(kept, to, std::identity());
        }
      });
    });
  };
  return {run, partial};
}

Conversion to_float(const DataType& to) {
  return {[to](const Column& column) {
    if (FloatProgram::reads(column.type()))
      return FloatProgram(FloatProgram::Step::Read, to)({&column, 1});
    return dispatch_float(to.storage(), [&]<typename Out>(Out) {
      return column.type() == UInt128 ? map_values<uint128_t, Out>(column, to, std::identity())
                                      : map_values<int128_t, Out>(column, to, std::identity());
    });
  }};
}

Conversion double_to_integer(const DataType& to, bool wrap) {
  const double end = std::ldexp(1.0, value_bits(to));
  const double start = to.is_signed_integer() ? -end : 0;
  // Fractions are cut off, so all that lies strictly between start - 1 and end converts.
  const double least = std::min(start, std::nextafter(start - 1, 0));
  const double most = std::nextafter(end, 0);
  const auto run = [=](const Column& column) {
    const Column kept = wrap ? column : keep_within(column, least, most);
    return dispatch_integer(to.storage(), [&]<typename Out>(Out) {
      return map_values<double, Out>(kept, to, [=](double value) -> Out {
        if (value >= least && value <= most) return static_cast<Out>(value);
        if (std::isnan(value)) return 0;
        return value > 0 ? std::numeric_limits<Out>::max() : std::numeric_limits<Out>::min();
      });
    });
  };
  return {run, !wrap};
}

Column bits_to_bytes(const Column& column) {
  Vector<uint8_t> bytes(column.size());
  // A word at a time, of which the last may reach into the padding.
  for (size_t first = 0; first < bytes.size(); first += 64) {
    const uint64_t word = column.bits().word(first / 64);
    for (size_t i = 0; i < 64; i += 8) {
      const uint64_t own_bits = (word >> i & 0xff) * 0x0101010101010101 & 0x8040201008040201;
      store(bytes.data() + first + i, (own_bits + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101);
    }
  }
  return Column::of_values(UInt8, bytes.release(), column.validity());
}

Column nonzero(const Column& column) {
  const Bitmap bits = dispatch_number(column.type().storage(), [&]<typename T>(T) {
    return vectorized([values = column.values<T>(), rows = column.size()] {
      return Bitmap::from_test(rows, [=](size_t row) { return values[row] != 0; });
    });
  });
  return Column::of_bits(column.size(), bits, column.validity());
}

// From a Decimal, or from an Int128, whose scale is zero.
Conversion rescaling(int from_scale, int from_digits, const DataType& to) {
  const int shift = to.scale() - from_scale;
  // Rounding may carry into one more digit.
  const bool partial = from_digits + (shift < 0 ? 1 : 0) > integer_digits(to);
  if (shift == 0 && !partial) return relabelling(to);
  const int128_t factor = kPowersOfTen[std::abs(shift)];
  const bool has_room =
      shift >= 0 && fits_64_bits(factor) && (!partial || to.precision() == kMaxDecimalPrecision);
  const auto run = [to, shift, factor, has_room](const Column& column) {
    const auto scaled = [by = static_cast<int64_t>(factor)](int64_t low) {
      return int128_t{low} * by;
    };
    if (const Column narrow = has_room ? map_low_words<int128_t>(column, to, scaled) : Column())
      return narrow;
    const auto* values = column.values<int128_t>();
    return map_or_null<int128_t>({&column, 1}, to, [&](size_t row, int128_t& out) {
      if (shift < 0) {
        return multiply_divide(values[row], 1, factor, out) && fits_precision(out, to.precision());
      }
      if (!fits_precision(values[row], to.precision() - shift)) return false;
      out = values[row] * factor;
      return true;
    });
  };
  return {run, partial};
}

Conversion double_to_decimal(const DataType& to) {
  const auto run = [to, factor = static_cast<double>(kPowersOfTen[to.scale()])](const Column& in) {
    return map_or_null<int128_t>({&in, 1}, to, [&](size_t row, int128_t& out) {
      const double scaled = std::nearbyint(in.values<double>()[row] * factor);
      if (!(std::abs(scaled) <= 1e38)) return false;
      out = static_cast<int128_t>(scaled);
      return fits_precision(out, to.precision());
    });
  };
  return {run, true};
}

Column decimal_to_double(const Column& column) {
  const auto factor = static_cast<double>(kPowersOfTen[column.type().scale()]);
  return map_values<int128_t, double>(column, Float64, [factor](int128_t value) {
    const double whole = fits_64_bits(value) ? static_cast<double>(static_cast<int64_t>(value))
                                             : static_cast<double>(value);
    return whole / factor;
  });
}

Column decimal_to_whole(const Column& column) {
  return map_values<int128_t, int128_t>(
      column, Int128,
      [factor = kPowersOfTen[column.type().scale()]](int128_t value) { return value / factor; });
}

Column half_to_float(const Column& column) {
  return map_values<Half, float>(column, Float32, [](Half value) { return value.to_float(); });
}

Column double_to_half(const Column& column) {
  return map_values<double, Half>(column, Float16, [](double value) { return Half::from(value); });
}

}  // namespace

Conversion number_conversion(const DataType& from, const DataType& to, bool wrap) {
  const auto onwards = [&](const DataType& step) { return number_conversion(step, to, wrap); };
  if (from == to) return relabelling(to);
  if (from == Boolean) return {Conversion{bits_to_bytes}.then(onwards(UInt8)).run};
  if (from == Float16) return Conversion{half_to_float}.then(onwards(Float32));
  if (to == Boolean) return {nonzero};
  if (to == Float16) return number_conversion(from, Float64).then({double_to_half});
  if (from.is_decimal()) {
    if (to.is_decimal()) return rescaling(from.scale(), integer_digits(from), to);
    if (to.is_float()) return Conversion{decimal_to_double}.then(onwards(Float64));
    Conversion whole = Conversion{decimal_to_whole}.then(onwards(Int128));
    if (to.is_signed_integer() && integer_digits(from) < integer_digits(to)) whole.partial = false;
    return whole;
  }
  if (to.is_float()) return to_float(to);
  if (from == Float32) return to_float(Float64).then(onwards(Float64));
  if (from == Float64) return to.is_decimal() ? double_to_decimal(to) : double_to_integer(to, wrap);
  if (to.is_integer()) return integer_to_integer(from, to, wrap);
  return number_conversion(from, Int128).then(rescaling(0, integer_digits(from), to));
}

}  // namespace frazil
