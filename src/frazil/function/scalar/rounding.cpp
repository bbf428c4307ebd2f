// round, floor, ceil, truncate and round_sig_figs.
#include <cmath>

#include "frazil/function/overflow.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

// The first three are in the order of the `mode` option's choices.
enum class Rounding : uint8_t { HalfToEven, HalfAwayFromZero, ToZero, Down, Up };

template <Rounding kRounding>
double to_whole(double value) {
  switch (kRounding) {
    case Rounding::HalfToEven: return std::nearbyint(value);
    case Rounding::HalfAwayFromZero: return std::round(value);
    case Rounding::ToZero: return std::trunc(value);
    case Rounding::Down: return std::floor(value);
    default: return std::ceil(value);
  }
}

// A power of ten as two factors, since the smallest floats need more than one float can hold.
struct PowerOfTen {
  explicit PowerOfTen(double exponent)
      : first(std::pow(10.0, std::min(exponent, kLargest))),
        second(std::pow(10.0, std::max(exponent - kLargest, 0.0))) {}

  static constexpr double kLargest = std::numeric_limits<double>::max_exponent10;
  double first;
  double second;
};

// A float stands for the decimal that it is nearest to, so 0.29 keeps both its decimals although
// 0.29 * 100 is below 29.
template <typename T>
T truncated(T value, const PowerOfTen& power) {
  const auto unscaled = [&](double whole) {
    return static_cast<T>((power.second != 1 ? whole / power.second : whole) / power.first);
  };
  const T magnitude = std::abs(value);
  const double whole = std::nearbyint(magnitude * power.first * power.second);
  const T nearest = unscaled(whole);
  const T cut = nearest > magnitude ? unscaled(whole - 1) : nearest;
  return whole < 0x1p53 ? std::copysign(cut, value) : value;
}

template <Rounding kRounding>
Column round_floats(const Column& column, int64_t decimals) {
  const PowerOfTen power(static_cast<double>(decimals));
  return dispatch_float(column.type().storage(), [&]<typename T>(T) {
    if (decimals == 0) {
      return map_values<T, T>(column, column.type(),
                              [](T value) { return to_whole<kRounding>(value); });
    }
    if (kRounding == Rounding::ToZero) {
      return map_values<T, T>(column, column.type(),
                              [power](T value) { return truncated(value, power); });
    }
    return map_values<T, T>(column, column.type(), [power](T value) {
      double rounded = to_whole<kRounding>(value * power.first * power.second);
      if (power.second != 1) rounded /= power.second;
      rounded /= power.first;
      // A value too large to scale has no such decimals to lose.
      return std::abs(rounded) <= std::numeric_limits<double>::max() ? rounded : value;
    });
  });
}

// To a multiple of `step`.
bool round_decimal(int128_t value, int128_t step, Rounding rounding, int128_t& out) {
  const auto by = static_cast<uint128_t>(step);
  const uint128_t quotient = magnitude_of(value) / by;
  const uint128_t remainder = magnitude_of(value) % by;
  bool away = false;
  switch (rounding) {
    case Rounding::HalfToEven: away = rounds_up(quotient, remainder, by); break;
    case Rounding::HalfAwayFromZero: away = remainder >= by - remainder; break;
    case Rounding::ToZero: break;
    case Rounding::Down: away = remainder != 0 && value < 0; break;
    case Rounding::Up: away = remainder != 0 && value > 0; break;
  }
  const uint128_t rounded = (quotient + (away ? 1 : 0)) * by;
  out = static_cast<int128_t>(value < 0 ? -rounded : rounded);
  return fits_precision(out, kMaxDecimalPrecision);
}

Binding bind_decimal_rounding(const Call& call, Rounding rounding, int64_t decimals) {
  const DataType& input = call.type();
  if (decimals >= input.scale()) return rewrite(make_argument(0));
  // Rounding may carry into one more digit.
  const int precision = input.precision() + (rounding == Rounding::ToZero ? 0 : 1);
  const DataType type = Decimal(std::min(precision, kMaxDecimalPrecision), input.scale());
  const Elementwise kernel = [=, name = std::string(call.name),
                              step = kPowersOfTen[input.scale() - decimals]](Columns columns) {
    const auto* values = columns[0].values<int128_t>();
    return require_in_range(name, columns,
                            map_or_null<int128_t>(columns, type, [&](size_t row, int128_t& out) {
                              return round_decimal(values[row], step, rounding, out);
                            }));
  };
  return {.type = type, .implementation = kernel, .fallible = precision > kMaxDecimalPrecision};
}

template <Rounding kRounding>
Binding bind_rounding(const Call& call) {
  const auto decimals = call.options.get_if_declared<int64_t>("decimals");
  if (decimals < 0) fail<ArgumentError>("`decimals` must not be negative, but is {}", decimals);
  const DataType& type = call.type();
  if (!type.is_numeric()) call.refuse();
  if (type.is_integer()) return rewrite(make_argument(0));
  if (type.is_decimal()) return bind_decimal_rounding(call, kRounding, decimals);
  if (type == Float16) return through_float32(call);
  return {type,
          unary([=](const Column& column) { return round_floats<kRounding>(column, decimals); })};
}

Binding bind_round(const Call& call) {
  switch (static_cast<Rounding>(call.options.choice("mode"))) {
    case Rounding::HalfToEven: return bind_rounding<Rounding::HalfToEven>(call);
    case Rounding::HalfAwayFromZero: return bind_rounding<Rounding::HalfAwayFromZero>(call);
    default: return bind_rounding<Rounding::ToZero>(call);
  }
}

template <Rounding kRounding, typename T>
double round_float_at(T value, int64_t decimals) {
  const PowerOfTen power(std::abs(static_cast<double>(decimals)));
  if (decimals < 0) return to_whole<kRounding>(value / power.first) * power.first;
  if (kRounding == Rounding::ToZero) return truncated(value, power);
  const double rounded =
      to_whole<kRounding>(value * power.first * power.second) / power.second / power.first;
  return std::isfinite(rounded) ? rounded : value;
}

// Each row has its own number of decimals, which is negative for tens, hundreds and so on.
Binding bind_round_at(const Call& call) {
  const DataType& input = call.type();
  if (!input.is_numeric() || !call.type(1).is_integer()) call.refuse();
  if (input.is_integer() || input == Float16) {
    const ExprPtr wide =
        make_cast(make_argument(0), input.is_float() ? Float32 : Decimal(kMaxDecimalPrecision, 0));
    return rewrite(
        make_cast(make_expr("round_at", {wide, make_argument(1)}, call.options.given()), input));
  }
  const auto rounding = static_cast<Rounding>(call.options.choice("mode"));
  const DataType type =
      input.is_float()
          ? input
          : Decimal(std::min(input.precision() + 1, kMaxDecimalPrecision), input.scale());
  const auto kernel = [=](Columns columns) {
    const Rows<int64_t> decimals(columns[1]);
    if (type.is_float()) {
      return dispatch_float(type.storage(), [&]<typename T>(T) {
        const Rows<T> values(columns[0]);
        const auto round = std::array{round_float_at<Rounding::HalfToEven, T>,
                                      round_float_at<Rounding::HalfAwayFromZero, T>,
                                      round_float_at<Rounding::ToZero, T>}
                               .at(static_cast<size_t>(rounding));
        return map_or_null<T>(columns, type, [&](size_t row, T& out) {
          out = static_cast<T>(round(values[row], decimals[row]));
          return true;
        });
      });
    }
    const Rows<int128_t> values(columns[0]);
    const auto round = [&](size_t row, int128_t& out) {
      const int128_t dropped = std::max<int128_t>(int128_t{type.scale()} - decimals[row], 0);
      return dropped > kMaxDecimalPrecision ||
             round_decimal(values[row], kPowersOfTen[static_cast<size_t>(dropped)], rounding, out);
    };
    return require_in_range("round", columns, map_or_null<int128_t>(columns, type, round));
  };
  const bool can_fail = input.is_decimal() && input.precision() == kMaxDecimalPrecision;
  return {type, kernel, {input, Int64}, can_fail};
}

double to_significant(double value, int64_t digits) {
  if (value == 0 || !std::isfinite(value)) return value;
  const double shift = static_cast<double>(digits) - 1 - std::floor(std::log10(std::abs(value)));
  const auto [first, second] = PowerOfTen(std::abs(shift));
  const double rounded = shift >= 0 ? std::round(value * first * second) / second / first
                                    : std::round(value / first) * first;
  return std::isfinite(rounded) ? rounded : value;
}

// Ties go away from zero. Nothing if the result is beyond 128 bits.
std::optional<uint128_t> to_significant(uint128_t magnitude, int64_t digits) {
  const int64_t length =
      std::ranges::upper_bound(kPowersOfTen, magnitude, {}, magnitude_of) - kPowersOfTen.begin();
  const uint128_t step = kPowersOfTen[std::max<int64_t>(length - digits, 0)];
  const uint128_t remainder = magnitude % step;
  if (remainder < step - remainder) return magnitude - remainder;
  if (__builtin_add_overflow(magnitude, step - remainder, &magnitude)) return std::nullopt;
  return magnitude;
}

template <typename T>
Binding bind_significant_integers(const DataType& type, int64_t digits) {
  const auto kernel = [=](Columns columns) {
    const auto round = [&](size_t row, T& out) {
      const T value = columns[0].values<T>()[row];
      const bool is_negative = type == Int128 && static_cast<int128_t>(value) < 0;
      const auto bits = static_cast<uint128_t>(value);
      const auto rounded = to_significant(is_negative ? -bits : bits, digits);
      return rounded && !__builtin_mul_overflow(*rounded, is_negative ? -1 : 1, &out);
    };
    return require_in_range("round_sig_figs", columns, map_or_null<T>(columns, type, round));
  };
  return {.type = type, .implementation = kernel, .fallible = true};
}

Binding bind_significant(const Call& call) {
  const DataType& input = call.type();
  const auto digits = call.options.get<int64_t>("digits");
  if (!input.is_numeric()) call.refuse();
  if (digits < 1) fail<InvalidOperationError>("`digits` must be at least 1, not {}", digits);
  if (input == Int128) return bind_significant_integers<int128_t>(input, digits);
  if (input == UInt128) return bind_significant_integers<uint128_t>(input, digits);
  if (input.is_integer() || input == Float16 || input == Float32) {
    const ExprPtr wide = make_cast(make_argument(0), input.is_float() ? Float64 : Int128);
    const ExprPtr rounded = make_expr("round_sig_figs", {wide}, call.options.given());
    return rewrite(input.is_float() ? make_cast(rounded, input)
                                    : make_narrowed(call, rounded, input));
  }
  if (input == Float64) {
    return {input, unary([=](const Column& column) {
              return map_values<double, double>(
                  column, input, [=](double value) { return to_significant(value, digits); });
            })};
  }
  const DataType type =
      Decimal(std::min(input.precision() + 1, kMaxDecimalPrecision), input.scale());
  const Elementwise kernel = [=](Columns columns) {
    return require_in_range(
        "round_sig_figs", columns,
        map_or_null<int128_t>(columns, type, [&](size_t row, int128_t& out) {
          const int128_t value = columns[0].values<int128_t>()[row];
          const int64_t length =
              std::ranges::upper_bound(kPowersOfTen, static_cast<int128_t>(magnitude_of(value))) -
              kPowersOfTen.begin();
          const int64_t dropped = std::max<int64_t>(length - digits, 0);
          // As in Polars, ties among the decimals go as in `round`, and others as integers' do.
          const Rounding rounding =
              dropped > type.scale() ? Rounding::HalfAwayFromZero : Rounding::HalfToEven;
          return round_decimal(value, kPowersOfTen[dropped], rounding, out);
        }));
  };
  return {.type = type, .implementation = kernel, .fallible = true};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add(
      "round_sig_figs", 1, bind_significant,
      {.options = {required("digits", OptionKind::Integer)}, .properties = kPropagatesNulls});
  registry.add("truncate", 1, bind_rounding<Rounding::ToZero>,
               {.options = {{"decimals", 0}}, .properties = kPropagatesNulls});
  const OptionSpec mode = one_of("mode", {"half_to_even", "half_away_from_zero", "to_zero"});
  registry.add("round", 1, bind_round,
               {.options = {{"decimals", 0}, mode}, .properties = kPropagatesNulls});
  registry.add("round_at", 2, bind_round_at,
               {.options = {mode}, .properties = kPropagatesNulls | kInternal});
  registry.add("floor", 1, bind_rounding<Rounding::Down>, kPropagatesNulls);
  registry.add("ceil", 1, bind_rounding<Rounding::Up>, kPropagatesNulls);
});

}  // namespace
}  // namespace frazil
