// The binary arithmetic operators, whose binding is split by the kind of their operands.
#pragma once

#include "frazil/function/function.h"

namespace frazil {

enum class Operation : uint8_t { Add, Subtract, Multiply, Divide, FloorDivide, Modulo };

// For operands that meet in the integer `type`; any operation but Divide.
Binding bind_integer_arithmetic(const Call& call, Operation op, const DataType& type);
// For a Decimal with a Decimal, an integer or Null.
Binding bind_decimal_arithmetic(const Call& call, Operation op);
// For calls with a temporal operand.
Binding bind_temporal_arithmetic(const Call& call, Operation op);

// For calls with a list, array or struct.
Binding bind_nested_arithmetic(const Call& call);

// The quotient rounded down, and the remainder that goes with it, which has the divisor's sign.
// The divisor is not zero. The one quotient that overflows wraps.
template <typename T>
struct FloorDivision {
  FloorDivision(T dividend, T divisor) {
    if (std::is_signed_v<T> && divisor == static_cast<T>(-1)) {
      quotient = static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(dividend));
      return;
    }
    quotient = static_cast<T>(dividend / divisor);
    remainder = static_cast<T>(dividend % divisor);
    if constexpr (std::is_signed_v<T>) {
      const bool was_rounded_up = remainder != 0 && (remainder ^ divisor) < 0;
      quotient = static_cast<T>(quotient - (was_rounded_up ? 1 : 0));
      remainder = static_cast<T>(remainder + (was_rounded_up ? divisor : 0));
    }
  }

  T quotient = 0;
  T remainder = 0;
};

}  // namespace frazil
