// Arithmetic on dates, times and durations. Mixed units meet in the coarser one, and a result
// beyond the range of its type is an error.
#include <cmath>

#include "frazil/function/scalar/arithmetic.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

bool is_duration(const DataType& type) { return type.id() == TypeId::Duration; }

[[noreturn]] void refuse_operands(const Call& call, Operation op) {
  constexpr std::array kSymbols = {"+", "-", "*", "/", "//", "%"};
  fail<InvalidOperationError>("{} not allowed on {} and {} (of '{}', '{}')",
                              kSymbols.at(static_cast<size_t>(op)), call.type(0).short_name(),
                              call.type(1).short_name(), call.arguments[0].name,
                              call.arguments[1].name);
}

// `compute(left, right, out)` returns false on overflow.
template <typename Left, typename Right, typename Out, typename Compute>
Binding checked(const Call& call, const DataType& type, std::vector<DataType> casts,
                Compute compute) {
  const Elementwise kernel = [name = std::string(call.name), type, compute](Columns columns) {
    const Rows<Left> left(columns[0]);
    const Rows<Right> right(columns[1]);
    return require_in_range(name, columns,
                            map_or_null<Out>(columns, type, [&](size_t row, Out& out) {
                              return compute(left[row], right[row], out);
                            }));
  };
  return {type, kernel, std::move(casts), /*fallible=*/true};
}

Binding add_ticks(const Call& call, Operation op, const DataType& type,
                  std::vector<DataType> casts) {
  return checked<int64_t, int64_t, int64_t>(
      call, type, std::move(casts), [op](int64_t left, int64_t right, int64_t& out) {
        return op == Operation::Add ? !__builtin_add_overflow(left, right, &out)
                                    : !__builtin_sub_overflow(left, right, &out);
      });
}

Binding swapped(const Call& call) {
  return rewrite(make_expr(std::string(call.name), {make_argument(1), make_argument(0)}));
}

// Part of a day moves a Date as it would move that day's midnight.
Binding shift_date(const Call& call, Operation op) {
  return checked<int32_t, int64_t, int32_t>(
      call, Date, {},
      [op, day = ticks_per_day(call.type(1))](int32_t date, int64_t ticks, int32_t& out) {
        const int64_t days = floor_divide(ticks, day);
        const int64_t shift = op == Operation::Add ? days : -days - (ticks % day != 0 ? 1 : 0);
        return !__builtin_add_overflow(date, shift, &out);
      });
}

Binding bind_sum_or_difference(const Call& call, Operation op) {
  const DataType& left = call.type(0);
  const DataType& right = call.type(1);
  const TimeUnit unit = std::min(left.time_unit(), right.time_unit());
  if (is_duration(right)) {
    if (left == Date) return shift_date(call, op);
    if (left == Time) refuse_with<SchemaError>(call);
    if (!is_duration(left) && !is_instant(left)) refuse_operands(call, op);
    const DataType type = is_duration(left) ? Duration(unit) : Datetime(unit, left.time_zone());
    return add_ticks(call, op, type, {type, Duration(unit)});
  }
  if (is_duration(left) && right == Time) refuse_with<SchemaError>(call);
  if (op == Operation::Add) {
    if (is_duration(left) && is_instant(right)) return swapped(call);
    refuse_operands(call, op);
  }
  if (left == Time && right == Time) {
    Binding binding = add_ticks(call, op, Duration(TimeUnit::Nanoseconds), {});
    binding.fallible = false;
    return binding;
  }
  if (!is_instant(left) || !is_instant(right)) refuse_operands(call, op);
  if (left == Date && right == Date) {
    return checked<int32_t, int32_t, int64_t>(
        call, Duration(), {},
        [day = ticks_per_day(Duration())](int64_t end, int64_t start, int64_t& out) {
          return !__builtin_mul_overflow(end - start, day, &out);
        });
  }
  const auto common = supertype(left, right);
  if (!common) {
    fail<SchemaError>("failed to determine supertype of {} and {}: their time zones differ",
                      left.short_name(), right.short_name());
  }
  return add_ticks(call, op, Duration(common->time_unit()), {*common, *common});
}

// Takes a factor such as 0.1 for the decimal that it was written as. Nothing if it has no short
// one: it was then rounded itself, by about as much as floats round the result.
std::optional<int128_t> scaled_exactly(int64_t ticks, double factor, Operation op) {
  constexpr int kMostDecimals = 18;
  constexpr double kShortEnd = 1e15;
  double power = 1;
  for (int decimals = 0; decimals <= kMostDecimals; ++decimals, power *= 10) {
    const double digits = std::nearbyint(factor * power);
    if (std::abs(digits) >= (decimals == 0 ? 0x1p63 : kShortEnd)) break;
    if (digits / power != factor) continue;
    const int128_t whole = static_cast<int64_t>(digits);
    return op == Operation::Multiply ? ticks * whole / kPowersOfTen[decimals]
                                     : ticks * kPowersOfTen[decimals] / whole;
  }
  return std::nullopt;
}

// A fraction of a tick is cut off, and a result that is not finite is null.
Column scale_by_floats(Columns columns, Operation op) {
  const Rows<int64_t> ticks(columns[0]);
  const Rows<double> factors(columns[1]);
  const Bitmap validity = joint_validity(columns);
  return map_or_null<int64_t>(columns, columns[0].type(), [&](size_t row, int64_t& out) {
    const auto count = static_cast<double>(ticks[row]);
    const double scaled = op == Operation::Multiply ? count * factors[row] : count / factors[row];
    if (std::abs(scaled) < 0x1p53 && std::abs(count) < 0x1p53) {
      out = static_cast<int64_t>(scaled);
      return true;
    }
    if (!std::isfinite(scaled) || (validity && !validity[row])) return false;
    const int128_t result =
        scaled_exactly(ticks[row], factors[row], op)
            .value_or(static_cast<int128_t>(std::clamp(scaled, -0x1p64, 0x1p64)));
    if (!fits_64_bits(result)) {
      fail<InvalidOperationError>("conversion from `f64` to `{}` failed for {}: it is out of range",
                                  columns[0].type().short_name(), scaled);
    }
    out = static_cast<int64_t>(result);
    return true;
  });
}

Binding scale_duration(const Call& call, Operation op) {
  const DataType& type = call.type(0);
  if (call.type(1).is_float()) {
    const auto kernel = [op](Columns columns) { return scale_by_floats(columns, op); };
    return {type, Elementwise(kernel), {type, Float64}, /*fallible=*/true};
  }
  if (!call.type(1).is_integer()) refuse_operands(call, op);
  if (op == Operation::Divide) {
    const ExprPtr ticks = make_cast(make_argument(0), Int64);
    return rewrite(make_cast(make_expr("floordiv", {ticks, make_argument(1)}), type));
  }
  return checked<int64_t, int64_t, int64_t>(call, type, {type, Int64},
                                            [](int64_t ticks, int64_t factor, int64_t& out) {
                                              return !__builtin_mul_overflow(ticks, factor, &out);
                                            });
}

Binding divide_durations(const Call& call) {
  const auto ticks = [&](size_t i) {
    const TimeUnit finer = std::max(call.type(0).time_unit(), call.type(1).time_unit());
    const int64_t factor = ticks_per_day(Duration(finer)) / ticks_per_day(call.type(i));
    const ExprPtr own = make_cast(make_argument(i), Float64);
    return factor == 1 ? own : make_expr("mul", {own, make_literal(static_cast<double>(factor))});
  };
  return rewrite(make_expr("truediv", {ticks(0), ticks(1)}));
}

}  // namespace

Binding bind_temporal_arithmetic(const Call& call, Operation op) {
  const DataType& left = call.type(0);
  const DataType& right = call.type(1);
  if (op == Operation::Add || op == Operation::Subtract) return bind_sum_or_difference(call, op);
  if (op == Operation::Multiply && left.is_numeric() && is_duration(right)) return swapped(call);
  if (!is_duration(left) || op > Operation::Divide) refuse_operands(call, op);
  if (op == Operation::Divide && is_duration(right)) return divide_durations(call);
  return scale_duration(call, op);
}

}  // namespace frazil
