// Decimal arithmetic. A result has 38 digits, rounds ties to even, and is an error when it does not
// fit.
#include "frazil/function/scalar/arithmetic.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/scalar/narrow_decimals.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

void reject_zero_divisors(Columns columns) {
  const Rows<int128_t> divisors(columns[1]);
  const size_t rows = columns[1].size();
  const Bitmap nonzero = Bitmap::from_test(rows, [&](size_t row) { return divisors[row] != 0; });
  if (first_row_in(joint_validity(columns), nonzero, rows)) {
    fail<ComputeError>("division by zero in Decimal arithmetic");
  }
}

// `compute(left, right, out)` returns false on overflow.
template <typename Compute>
Elementwise checked(const Call& call, Operation op, const DataType& type, Compute compute) {
  return [name = std::string(call.name), op, type, compute](Columns columns) {
    if (op >= Operation::Divide) reject_zero_divisors(columns);
    const Rows<int128_t> left(columns[0]);
    const Rows<int128_t> right(columns[1]);
    return require_in_range(name, columns,
                            map_or_null<int128_t>(columns, type, [&](size_t row, int128_t& out) {
                              return compute(left[row], right[row], out);
                            }));
  };
}

bool fits(int128_t value) { return fits_precision(value, kMaxDecimalPrecision); }

Elementwise decimal_kernel(const Call& call, Operation op, const DataType& type) {
  const int left_scale = call.type(0).scale();
  const int right_scale = call.type(1).scale();
  const auto with = [&](auto compute) { return checked(call, op, type, compute); };
  using Value = int128_t;
  if (op == Operation::Add) {
    return with([](Value a, Value b, Value& out) {
      return !__builtin_add_overflow(a, b, &out) && fits(out);
    });
  }
  if (op == Operation::Subtract) {
    return with([](Value a, Value b, Value& out) {
      return !__builtin_sub_overflow(a, b, &out) && fits(out);
    });
  }
  if (op == Operation::Multiply) {
    const int dropped = left_scale + right_scale - type.scale();
    return with([dropped, divisor = kPowersOfTen[dropped]](Value a, Value b, Value& out) {
      if (dropped > 0 || !fits_64_bits(a) || !fits_64_bits(b))
        return multiply_divide(a, b, divisor, out);
      out = Value{static_cast<int64_t>(a)} * static_cast<int64_t>(b);
      return true;
    });
  }
  if (op == Operation::Divide) {
    const int shift = type.scale() - left_scale + right_scale;
    const int first_shift = std::max(0, shift - kMaxDecimalPrecision);
    return with([first = kPowersOfTen[first_shift], rest = kPowersOfTen[shift - first_shift]](
                    Value a, Value b, Value& out) {
      return !__builtin_mul_overflow(a, first, &a) && multiply_divide(a, rest, b, out);
    });
  }
  return with([op, one = kPowersOfTen[type.scale()]](Value a, Value b, Value& out) {
    if (b == 0) return false;
    const FloorDivision<Value> division(a, b);
    out = division.remainder;
    return op == Operation::Modulo ||
           (!__builtin_mul_overflow(division.quotient, one, &out) && fits(out));
  });
}

// No sum or exact product of two 64-bit values has more than 38 digits, so those need no check.
Elementwise narrow_first(const Call& call, Operation op, const DataType& type) {
  Elementwise wide = decimal_kernel(call, op, type);
  const auto trying = [&](auto operation) -> Elementwise {
    return [wide, type, operation](Columns columns) {
      const Column narrow = map_low_word_pairs(columns, type, operation);
      return narrow ? narrow : wide(columns);
    };
  };
  if (op == Operation::Add) return trying([](int64_t a, int64_t b) { return int128_t{a} + b; });
  if (op == Operation::Subtract)
    return trying([](int64_t a, int64_t b) { return int128_t{a} - b; });
  if (op == Operation::Multiply && call.type(0).scale() + call.type(1).scale() == type.scale())
    return trying([](int64_t a, int64_t b) { return int128_t{a} * b; });
  return wide;
}

// Whether the operands' precisions leave room for a result that is too large.
bool can_fail(const Call& call, Operation op, int scale) {
  if (op >= Operation::Divide) return true;
  const auto digits = [&](size_t i) {
    return call.type(i).is_null() ? 0 : integer_digits(call.type(i));
  };
  const int most =
      op == Operation::Multiply ? digits(0) + digits(1) : std::max(digits(0), digits(1));
  return most + 1 + scale > kMaxDecimalPrecision;
}

// A product is exact, and a quotient has a few more digits than its dividend.
int result_scale(Operation op, int left, int right) {
  constexpr int kQuotientDigits = 6;
  const int larger = std::max(left, right);
  if (op != Operation::Multiply && op != Operation::Divide) return larger;
  const int wanted = left + (op == Operation::Multiply ? right : kQuotientDigits);
  return std::max(larger, std::min(wanted, kMostGainedScale));
}

}  // namespace

Binding bind_decimal_arithmetic(const Call& call, Operation op) {
  const int scale = result_scale(op, call.type(0).scale(), call.type(1).scale());
  const DataType type = Decimal(kMaxDecimalPrecision, scale);
  const bool keeps_scales = op == Operation::Multiply || op == Operation::Divide;
  const auto operand = [&](size_t i) {
    return keeps_scales ? Decimal(kMaxDecimalPrecision, call.type(i).scale()) : type;
  };
  return {type, narrow_first(call, op, type), {operand(0), operand(1)}, can_fail(call, op, scale)};
}

}  // namespace frazil
