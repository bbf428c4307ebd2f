// neg, abs, pow and sqrt.
#include <cmath>
#include <limits>

#include "frazil/function/overflow.h"
#include "frazil/function/scalar/float_program.h"
#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

template <typename T>
T negated(T value) {
  return static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(value));
}

template <bool kAbsolute>
Column change_sign(const Column& column) {
  return dispatch_integer(column.type().storage(), [&]<typename T>(T) {
    if constexpr (std::is_unsigned_v<T>) {
      return column;
    } else {
      return map_values<T, T>(column, column.type(), [](T value) {
        return !kAbsolute || value < 0 ? negated(value) : value;
      });
    }
  });
}

// Only the lowest value has no opposite, and it wraps to itself.
Bitmap all_but_lowest(const Column& column) {
  return dispatch_integer(column.type().storage(), [&]<typename T>(T) {
    const T* values = column.values<T>();
    const auto fits = [=](size_t row) { return values[row] != std::numeric_limits<T>::min(); };
    const bool all_fit = vectorized([fits, rows = column.size()] {
      T misfits = 0;
      for (size_t row = 0; row < rows; ++row) misfits |= fits(row) ? 0 : 1;
      return misfits == 0;
    });
    return all_fit ? Bitmap() : Bitmap::from_test(column.size(), fits);
  });
}

template <bool kAbsolute>
Binding bind_change_sign(const Call& call) {
  const DataType& type = call.type();
  if (type == Float16) return through_float32(call);
  if (!type.is_numeric() && type.id() != TypeId::Duration) call.refuse();
  if (!kAbsolute && type.is_unsigned_integer()) call.refuse();
  if (type.is_float())
    return {type, FloatProgram(
                      kAbsolute ? FloatProgram::Step::Absolute : FloatProgram::Step::Negate, type)};
  if (!type.is_signed_integer() && type.id() != TypeId::Duration)
    return {type, unary(change_sign<kAbsolute>)};
  const OverflowGuard guard(call, type);
  const auto kernel = [guard](const Column& column) {
    return guard.settle(change_sign<kAbsolute>(column), all_but_lowest(column));
  };
  return {.type = type, .implementation = unary(kernel), .fallible = guard.raises()};
}

Binding bind_sqrt(const Call& call) {
  if (call.type() == Float16) return through_float32(call);
  if (!call.type().is_numeric() && call.type() != Boolean && !call.type().is_null()) call.refuse();
  const DataType& type = call.type() == Float32 ? Float32 : Float64;
  return {type, FloatProgram(FloatProgram::Step::SquareRoot, type), {type}};
}

Binding bind_square(const Call& call) {
  if (call.type() != Float32 && call.type() != Float64) call.refuse();
  return {call.type(), FloatProgram(FloatProgram::Step::Square, call.type())};
}

Column integer_power(Columns columns, const OverflowGuard& guard) {
  const DataType& type = columns[0].type();
  return dispatch_integer(type.storage(), [&]<typename T>(T) {
    const Rows<T> bases(columns[0]);
    const Rows<uint32_t> exponents(columns[1]);
    Vector<T> powers(columns[0].size());
    const Bitmap fits = Bitmap::from_test(powers.size(), [=, out = powers.data()](size_t row) {
      T square = bases[row];
      T power = 1;
      bool has_wrapped = false;
      for (uint32_t rest = exponents[row]; rest != 0; rest >>= 1) {
        if ((rest & 1) != 0) has_wrapped |= __builtin_mul_overflow(power, square, &power);
        if (rest > 1) has_wrapped |= __builtin_mul_overflow(square, square, &square);
      }
      out[row] = power;
      return !has_wrapped;
    });
    return guard.settle(Column::of_values(type, powers.release(), joint_validity(columns)), fits);
  });
}

std::optional<FloatProgram::Step> step_for_exponent(double exponent) {
  if (exponent == 2) return FloatProgram::Step::Square;
  return exponent == 0.5 ? std::optional(FloatProgram::Step::SquareRoot) : std::nullopt;
}

Column float_power(Columns columns) {
  const DataType& type = columns[0].type();
  return dispatch_float(type.storage(), [&]<typename T>(T) {
    if (columns[1].is_constant() && !columns[1].may_have_nulls()) {
      const T exponent = *columns[1].base().values<T>();
      if (const auto step = step_for_exponent(exponent))
        return FloatProgram(*step, type)(columns.first(1));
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
  const std::optional<Scalar>& exponent = call.arguments[1].literal;
  // The commonest power can then join a chain of arithmetic.
  if (type.is_float() && exponent && !exponent->is_null() && exponent->as_double() == 2)
    return rewrite(make_expr("square", {make_cast(make_argument(0), type)}));
  if (type.is_float()) return {type, float_power, {type, type}};
  const OverflowGuard guard(call, type);
  const auto kernel = [guard](Columns columns) { return integer_power(columns, guard); };
  return {type, kernel, {type, UInt32}, guard.raises()};
}

const FunctionFamily kFamily([](Registry& registry) {
  const Declaration checked = {.options = {common_options::overflow()},
                               .properties = kPropagatesNulls | kFailsOnlyByOverflow};
  registry.add("neg", 1, bind_change_sign<false>, checked);
  registry.add("abs", 1, bind_change_sign<true>, checked);
  registry.add("sqrt", 1, bind_sqrt, kPropagatesNulls);
  registry.add("square", 1, bind_square, kInternal | kPropagatesNulls);
  registry.add("pow", 2, bind_pow, checked);
});

}  // namespace
}  // namespace frazil
