// Functions of numbers that only SQL has: remainders with the dividend's sign, common divisors,
// shifts, digits in a base, and the gamma function.
#include <charconv>
#include <cmath>
#include <utility>

#include "frazil/base/check.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/scalar/text_kernel.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

// Null for an integer or decimal divisor of zero.
Column remainders(Columns columns) {
  const DataType& type = columns[0].type();
  return dispatch_number(type.storage(), [&]<typename T>(T) {
    const Rows<T> left(columns[0]);
    const Rows<T> right(columns[1]);
    return map_or_null<T>(columns, type, [=](size_t row, T& out) {
      if constexpr (std::is_floating_point_v<T>) {
        out = std::fmod(left[row], right[row]);
      } else {
        if (right[row] == 0) return false;
        // The lowest value would trap with -1.
        if (!std::is_signed_v<T> || right[row] != static_cast<T>(-1))
          out = static_cast<T>(left[row] % right[row]);
      }
      return true;
    });
  });
}

Binding bind_remainder(const Call& call) {
  DataType type = common_type(call);
  if (!type.is_numeric()) call.refuse();
  if (type == Float16) return through_float32(call);
  if (type.is_decimal()) type = Decimal(kMaxDecimalPrecision, type.scale());
  return {type, remainders, {type, type}};
}

// `compute(left, right, out)` works in 128 bits, and returns false on overflow.
template <typename Compute>
Binding on_wide_integers(const Call& call, const DataType& type, Compute compute) {
  if (!call.type(0).is_integer() || !call.type(1).is_integer()) call.refuse();
  if (call.type(0) != Int128 || call.type(1) != Int128) {
    const std::vector wide{make_cast(make_argument(0), Int128),
                           make_cast(make_argument(1), Int128)};
    return rewrite(make_cast(make_expr(std::string(call.name), wide), type));
  }
  const auto kernel = [name = std::string(call.name), compute](Columns columns) {
    const Rows<int128_t> left(columns[0]);
    const Rows<int128_t> right(columns[1]);
    return require_in_range(name, columns,
                            map_or_null<int128_t>(columns, Int128, [&](size_t row, int128_t& out) {
                              return compute(left[row], right[row], out);
                            }));
  };
  return {.type = Int128, .implementation = kernel, .fallible = true};
}

constexpr int kTopBitOfWide = 127;

bool shift_left(int128_t value, int128_t count, int128_t& out) {
  if (count < 0 || count >= kTopBitOfWide) return count >= 0 && value == 0;
  return !__builtin_mul_overflow(value, int128_t{1} << count, &out);
}

bool shift_right(int128_t value, int128_t count, int128_t& out) {
  if (count >= 0) out = value >> std::min<int128_t>(count, kTopBitOfWide);
  return count >= 0;
}

bool common_divisor(int128_t left, int128_t right, int128_t& out) {
  uint128_t divisor = magnitude_of(left);
  for (uint128_t rest = magnitude_of(right); rest != 0;)
    divisor = std::exchange(rest, divisor % rest);
  out = static_cast<int128_t>(divisor);
  return out >= 0;
}

Binding bind_to_base(const Call& call) {
  if (!call.type(0).is_integer() || !call.type(1).is_integer()) call.refuse();
  const auto kernel = [](Columns columns) {
    const Rows<uint128_t> values(columns[0]);
    const Rows<int64_t> bases(columns[1]);
    return write_strings(columns, String, [&](size_t row, std::string& out) {
      if (bases[row] < 2 || bases[row] > 36)
        fail<ComputeError>("a base must be from 2 to 36, not {}", bases[row]);
      std::array<char, 8 * sizeof(uint128_t)> digits{};
      const auto base = static_cast<int>(bases[row]);
      out.assign(digits.data(), std::to_chars(digits.begin(), digits.end(), values[row], base).ptr);
      return true;
    });
  };
  return {String, kernel, {UInt128, Int64}, /*fallible=*/true};
}

BindStep of_doubles(double (*function)(double)) {
  return [function](const Call& call) {
    if (!call.type().is_numeric()) call.refuse();
    const auto kernel = [function](const Column& column) {
      return map_values<double, double>(column, Float64, function);
    };
    return Binding{Float64, unary(kernel), {Float64}};
  };
}

// std::lgamma writes the sign to a global variable, so threads cannot share it.
double log_gamma(double value) {
  int sign = 0;
  return lgamma_r(value, &sign);
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const char* name, size_t arity, BindStep bind) {
    registry.add(name, arity, std::move(bind), kPropagatesNulls | kInternal);
  };
  add("remainder", 2, bind_remainder);
  add("shift_left", 2,
      [](const Call& call) { return on_wide_integers(call, call.type(), shift_left); });
  add("shift_right", 2,
      [](const Call& call) { return on_wide_integers(call, call.type(), shift_right); });
  add("gcd", 2, [](const Call& call) {
    return on_wide_integers(call, call.type().width() > 8 ? Int128 : Int64, common_divisor);
  });
  add("to_base", 2, bind_to_base);
  add("gamma", 1, of_doubles([](double value) { return std::tgamma(value); }));
  add("log_gamma", 1, of_doubles(log_gamma));
});

}  // namespace
}  // namespace frazil
