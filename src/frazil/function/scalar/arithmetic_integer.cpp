// Arithmetic on two integers of one type. A division by zero is null.
//
// Sums, differences and products wrap in a vectorised pass, which also gathers a few bits that say
// whether any row may have overflowed. Only then are the rows checked one by one.
#include <bit>
#include <limits>
#include <utility>

#include "frazil/base/constant_divisor.h"
#include "frazil/function/overflow.h"
#include "frazil/function/scalar/arithmetic.h"
#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

template <typename T, Operation kOperation>
struct Ring {
  using Bits = std::make_unsigned_t<T>;
  static constexpr int kTopBit = 8 * sizeof(T) - 1;

  // Gives the wrapped result, and adds to the evidence of overflow.
  Bits apply(Bits left, Bits right) {
    // Adding zero as unsigned keeps narrow operands from being promoted to int, which may overflow.
    if constexpr (kOperation == Operation::Multiply) {
      first |= magnitude_bits(left);
      second |= magnitude_bits(right);
      return static_cast<Bits>((left + 0U) * (right + 0U));
    } else if constexpr (kOperation == Operation::Add) {
      const auto sum = static_cast<Bits>(left + 0U + right);
      first |= std::is_signed_v<T> ? (left ^ sum) & (right ^ sum)
                                   : (left & right) | ((left | right) & ~sum);
      return sum;
    } else {
      const auto rest = static_cast<Bits>(left + 0U - right);
      first |= std::is_signed_v<T> ? (left ^ right) & (left ^ rest)
                                   : (~left & right) | (~(left ^ right) & rest);
      return rest;
    }
  }

  bool may_have_overflowed() const {
    if constexpr (kOperation != Operation::Multiply) return (first >> kTopBit) != 0;
    const auto digits = static_cast<int>(std::bit_width(first) + std::bit_width(second));
    return digits > (std::is_signed_v<T> ? kTopBit - 1 : kTopBit + 1);
  }

  static bool fits(T left, T right) {
    T result = 0;
    if constexpr (kOperation == Operation::Add)
      return !__builtin_add_overflow(left, right, &result);
    if constexpr (kOperation == Operation::Subtract)
      return !__builtin_sub_overflow(left, right, &result);
    return !__builtin_mul_overflow(left, right, &result);
  }

  static Bits magnitude_bits(Bits value) {
    return std::is_signed_v<T> ? static_cast<Bits>(value ^ (0U - (value >> kTopBit))) : value;
  }

  Bits first = 0;
  Bits second = 0;
};

// Says whether any row may have overflowed. The loops read only parameters: a store of bytes or of
// 64-bit words could alias a lambda's captures, and then they would not vectorise.
template <typename Arithmetic, typename Bits>
bool apply_to_rows(const Bits* left, bool left_is_flat, const Bits* right, bool right_is_flat,
                   Bits* out, size_t rows) {
  Arithmetic ring;
  if (!left_is_flat) {
    const Bits constant = *left;
    for (size_t i = 0; i < rows; ++i) out[i] = ring.apply(constant, right[i]);
  } else if (!right_is_flat) {
    const Bits constant = *right;
    for (size_t i = 0; i < rows; ++i) out[i] = ring.apply(left[i], constant);
  } else {
    for (size_t i = 0; i < rows; ++i) out[i] = ring.apply(left[i], right[i]);
  }
  return ring.may_have_overflowed();
}

template <typename T, Operation kOperation>
Column ring_operation(Columns columns, const OverflowGuard& guard) {
  using Arithmetic = Ring<T, kOperation>;
  using Bits = typename Arithmetic::Bits;
  const size_t rows = columns[0].size();
  Vector<Bits> results(rows);
  const bool is_suspect = vectorized([&] {
    return apply_to_rows<Arithmetic>(stored(columns[0]).values<Bits>(), columns[0].is_flat(),
                                     stored(columns[1]).values<Bits>(), columns[1].is_flat(),
                                     results.data(), rows);
  });
  const Column wrapped =
      Column::of_values(columns[0].type(), results.release(), joint_validity(columns));
  if (!is_suspect || guard.wraps_silently()) return wrapped;
  const Rows<T> left(columns[0]);
  const Rows<T> right(columns[1]);
  return guard.settle(wrapped, Bitmap::from_test(rows, [=](size_t row) {
                        return Arithmetic::fits(left[row], right[row]);
                      }));
}

template <Operation kOperation>
Binding bind_ring_operation(const DataType& type, const OverflowGuard& guard) {
  return dispatch_integer(type.storage(), [&]<typename T>(T) {
    const auto kernel = [guard](Columns columns) {
      return ring_operation<T, kOperation>(columns, guard);
    };
    return Binding{type, kernel, {type, type}, guard.raises()};
  });
}

Column divide_integers(Columns columns, bool wants_remainder) {
  const DataType& type = columns[0].type();
  return dispatch_integer(type.storage(), [&]<typename T>(T) {
    if (columns[1].is_constant()) {
      const T divisor = *columns[1].base().values<T>();
      if (divisor > 0 && (divisor & (divisor - 1)) == 0 && !columns[1].may_have_nulls()) {
        int shift = 0;
        while ((divisor >> shift) > 1) ++shift;
        const auto mask = static_cast<T>(wants_remainder ? divisor - 1 : ~T{0});
        return map_values<T, T>(
            columns[0], type,
            [mask, by = wants_remainder ? 0 : shift](T value) { return (value & mask) >> by; });
      }
    }
    if constexpr (sizeof(T) <= 8) {
      if (columns[1].is_constant() && !columns[1].may_have_nulls() &&
          *columns[1].base().values<T>() > 0) {
        const ConstantDivisor divisor(*columns[1].base().values<T>());
        return map_values<T, T>(columns[0], type,
                                [=](T value) { return divisor.divide(value, wants_remainder); });
      }
    }
    const Rows<T> left(columns[0]);
    const Rows<T> right(columns[1]);
    return map_or_null<T>(columns, type, [=](size_t row, T& out) {
      if (right[row] == 0) return false;
      const FloorDivision<T> division(left[row], right[row]);
      out = wants_remainder ? division.remainder : division.quotient;
      return true;
    });
  });
}

// The one quotient that overflows is the lowest value's, by -1.
Bitmap fitting_quotients(Columns columns) {
  return dispatch_integer(columns[0].type().storage(), [&]<typename T>(T) {
    const Rows<T> left(columns[0]);
    const Rows<T> right(columns[1]);
    return Bitmap::from_test(columns[0].size(), [=](size_t row) {
      return right[row] != static_cast<T>(-1) || left[row] != std::numeric_limits<T>::min();
    });
  });
}

}  // namespace

Binding bind_integer_arithmetic(const Call& call, Operation op, const DataType& type) {
  const OverflowGuard guard(call, type);
  if (op == Operation::Add) return bind_ring_operation<Operation::Add>(type, guard);
  if (op == Operation::Subtract) return bind_ring_operation<Operation::Subtract>(type, guard);
  if (op == Operation::Multiply) return bind_ring_operation<Operation::Multiply>(type, guard);
  const bool wants_remainder = op == Operation::Modulo;
  const auto& divisor = call.arguments[1].literal;
  const bool is_checked = !wants_remainder && type.is_signed_integer() && !guard.wraps_silently() &&
                          (!divisor || (!divisor->is_null() && divisor->as_double() == -1));
  const auto kernel = [=](Columns columns) {
    const Column result = divide_integers(columns, wants_remainder);
    return is_checked ? guard.settle(result, fitting_quotients(columns)) : result;
  };
  return {type, kernel, {type, type}, is_checked && guard.raises()};
}

}  // namespace frazil
