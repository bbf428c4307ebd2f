// neg, abs, pow and sqrt.
#include <cmath>

#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

template <typename T>
T negated(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return -value;
  } else {
    return static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(value));
  }
}

template <bool kAbsolute>
Column change_sign(const Column& column) {
  return dispatch_number(column.type().storage(), [&]<typename T>(T) {
    if constexpr (std::is_unsigned_v<T>) {
      return column;
    } else {
      return map_values<T, T>(column, column.type(), [](T value) {
        if constexpr (kAbsolute && std::is_floating_point_v<T>) return std::abs(value);
        return !kAbsolute || value < 0 ? negated(value) : value;
      });
    }
  });
}

template <bool kAbsolute>
Binding bind_change_sign(const Call& call) {
  const DataType& type = call.type();
  if (type == Float16) return through_float32(call);
  if (!type.is_numeric() && type.id() != TypeId::Duration) call.refuse();
  if (!kAbsolute && type.is_unsigned_integer()) call.refuse();
  return {type, unary(change_sign<kAbsolute>)};
}

Column square_root(const Column& column) {
  return dispatch_float(column.type().storage(), [&]<typename T>(T) {
    return map_values<T, T>(column, column.type(), [](T value) { return std::sqrt(value); });
  });
}

Binding bind_sqrt(const Call& call) {
  if (call.type() == Float16) return through_float32(call);
  if (!call.type().is_numeric() && call.type() != Boolean && !call.type().is_null()) call.refuse();
  const DataType& type = call.type() == Float32 ? Float32 : Float64;
  return {type, unary(square_root), {type}};
}

Column integer_power(Columns columns) {
  const DataType& type = columns[0].type();
  return dispatch_width(type.width(), [&]<typename T>(T) {
    const Rows<T> bases(columns[0]);
    const Rows<uint32_t> exponents(columns[1]);
    return map_or_null<T>(columns, type, [&](size_t row, T& out) {
      auto square = bases[row] + 0U;
      decltype(square) power = 1;
      for (uint32_t rest = exponents[row]; rest != 0; rest >>= 1, square *= square) {
        if ((rest & 1) != 0) power *= square;
      }
      out = static_cast<T>(power);
      return true;
    });
  });
}

Column float_power(Columns columns) {
  const DataType& type = columns[0].type();
  return dispatch_float(type.storage(), [&]<typename T>(T) {
    if (columns[1].is_constant() && !columns[1].may_have_nulls()) {
      const T exponent = *columns[1].base().values<T>();
      if (exponent == T{0.5}) return square_root(columns[0]);
      if (exponent == 2)
        return map_values<T, T>(columns[0], type, [](T base) { return base * base; });
    }
    return map_pairs<T>(columns, type, [](T base, T exponent) { return std::pow(base, exponent); });
  });
}

// The result has the base's type, unless only the exponent is a float.
Binding bind_pow(const Call& call) {
  for (const Argument& argument : call.arguments) {
    if (!argument.type.is_integer() && !argument.type.is_float()) call.refuse();
  }
  const DataType& type = call.type(call.type(0).is_integer() && call.type(1).is_float() ? 1 : 0);
  if (type == Float16) return through_float32(call);
  if (type.is_float()) return {type, float_power, {type, type}};
  return {type, integer_power, {type, UInt32}};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("neg", 1, bind_change_sign<false>);
  registry.add("abs", 1, bind_change_sign<true>);
  registry.add("sqrt", 1, bind_sqrt);
  registry.add("pow", 2, bind_pow);
});

}  // namespace
}  // namespace frazil
