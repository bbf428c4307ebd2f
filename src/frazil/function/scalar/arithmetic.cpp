// add, sub, mul, truediv, floordiv and mod: the choice of a type, and the kernels for floats and
// text.
#include "frazil/function/scalar/arithmetic.h"

#include <cmath>

#include "frazil/function/cast.h"
#include "frazil/function/overflow.h"
#include "frazil/function/scalar/float_program.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

// Goes by the rounded quotient, so `1 // 0.1` is 10 and leaves nothing, as in decimals. Gives NaN
// where the rounding of the quotient or of its multiple would show in the result.
template <Operation kOperator, typename T>
T divide_quickly(T left, T right) {
  // Whole numbers below this are exact.
  constexpr T kExactEnd = uint64_t{1} << std::numeric_limits<T>::digits;
  // From here on, a multiple of a fraction can be off by a thousandth of that fraction.
  constexpr T kLongQuotient = kExactEnd / 1024;
  const T ratio = left / right;
  const T quotient = std::floor(ratio);
  const T multiple = right * quotient;
  const bool has_vanished = (ratio == 0) & (left != 0);
  const bool is_coarse = (std::abs(multiple) >= kExactEnd) |
                         ((std::abs(quotient) >= kLongQuotient) & (std::floor(right) != right));
  constexpr T kUnsure = std::numeric_limits<T>::quiet_NaN();
  if constexpr (kOperator == Operation::FloorDivide) {
    return (has_vanished | is_coarse) & (ratio == quotient) ? kUnsure : quotient;
  } else {
    const T remainder = left - multiple;
    // A multiple that was rounded past the dividend leaves nothing.
    const T kept = remainder * std::copysign(T{1}, right) < 0 ? 0 : remainder;
    return has_vanished | is_coarse | (std::abs(remainder) > std::abs(right)) ? kUnsure : kept;
  }
}

// As Python does, but a divisor of zero or an infinite dividend gives IEEE's quotient.
template <Operation kOperator>
double divide_exactly(double left, double right) {
  const double rest = std::fmod(left, right);
  const bool is_opposed = rest != 0 && (rest < 0) != (right < 0);
  if (kOperator == Operation::Modulo) return rest + (is_opposed ? right : 0);
  if (std::isnan(rest)) return left / right;
  const double quotient = (left - rest) / right - (is_opposed ? 1 : 0);
  return std::floor(quotient) + (quotient - std::floor(quotient) > 0.5 ? 1 : 0);
}

template <Operation kOperator>
Column divide_floats(Columns columns) {
  const DataType& type = columns[0].type();
  return dispatch_float(type.storage(), [&]<typename T>(T) {
    Column quick = map_pairs<T>(
        columns, type, [](T left, T right) { return divide_quickly<kOperator>(left, right); });
    const T* results = quick.values<T>();
    const bool has_nan = vectorized([results, rows = quick.size()] {
      int found = 0;
      for (size_t row = 0; row < rows; ++row) found |= std::isnan(results[row]) ? 1 : 0;
      return found != 0;
    });
    if (!has_nan) return quick;
    const Rows<T> left(columns[0]);
    const Rows<T> right(columns[1]);
    return map_or_null<T>(columns, type, [&](size_t row, T& out) {
      out = results[row];
      if (std::isnan(out)) out = static_cast<T>(divide_exactly<kOperator>(left[row], right[row]));
      return true;
    });
  });
}

Column concatenate(Columns columns) {
  const TextRows left(columns[0]);
  const TextRows right(columns[1]);
  const Bitmap validity = joint_validity(columns);
  Vector<View> views(columns[0].size(), View());
  HeapWriter heaps;
  std::string joined;
  for (size_t row = 0; row < views.size(); ++row) {
    if (validity && !validity[row]) continue;
    const View& first = left.view(row);
    const View& second = right.view(row);
    if (!first.is_inline() || !second.is_inline()) {
      views[row] = heaps.add(joined.assign(left[row]).append(right[row]));
      continue;
    }
    // Short strings are padded with zeros, so each can be moved whole.
    const auto bytes_of = [](const View& view) { return load<uint128_t>(&view) >> 32; };
    const uint32_t size = first.size + second.size;
    if (size <= View::kInlineSize) {
      store(&views[row], ((bytes_of(first) | bytes_of(second) << (8 * first.size)) << 32) | size);
      continue;
    }
    char bytes[2 * sizeof(uint128_t)];
    store(bytes, bytes_of(first));
    store(bytes + first.size, bytes_of(second));
    views[row] = heaps.add({bytes, size});
  }
  return Column::of_views(columns[0].type(), views.release(), heaps.finish(), validity);
}

Elementwise float_kernel(Operation op, const DataType& type) {
  if (type.is_null()) return [](Columns columns) { return Column::nulls(Null, columns[0].size()); };
  if (op == Operation::Add) return FloatProgram(FloatProgram::Step::Add, type);
  if (op == Operation::Subtract) return FloatProgram(FloatProgram::Step::Subtract, type);
  if (op == Operation::Multiply) return FloatProgram(FloatProgram::Step::Multiply, type);
  if (op == Operation::Divide) return FloatProgram(FloatProgram::Step::Divide, type);
  if (op == Operation::Modulo) return divide_floats<Operation::Modulo>;
  return divide_floats<Operation::FloorDivide>;
}

// Bare integers have no width that the user chose, so they widen rather than wrap.
DataType widened_for_literals(const Call& call, Operation op, const DataType& type) {
  const auto is_bare = [](const Argument& argument) {
    return argument.untyped && argument.literal;
  };
  if (!type.is_integer() || !std::ranges::all_of(call.arguments, is_bare)) return type;
  if (type == UInt128) return type;
  const auto wide = [&](size_t i) {
    return cast_column(call.arguments[i].literal->column(), Int128);
  };
  const Binding widest = bind_integer_arithmetic(
      {call.name, call.arguments, {unchecked(), call.options.specs()}}, op, Int128);
  const Scalar exact =
      Scalar::at(std::get<Elementwise>(widest.implementation)(std::array{wide(0), wide(1)}), 0);
  if (convert_exactly(exact, type)) return type;
  return type == Int32 && convert_exactly(exact, Int64) ? Int64 : Int128;
}

Binding bind_arithmetic(const Call& call, Operation op) {
  const auto either = [&](auto test) {
    return std::invoke(test, call.type(0)) || std::invoke(test, call.type(1));
  };
  const bool has_string = call.type(0) == String || call.type(1) == String;
  if (either(&DataType::is_temporal)) return bind_temporal_arithmetic(call, op);
  if (has_string && either(&DataType::is_numeric)) {
    fail<InvalidOperationError>("arithmetic on dtypes {} and {} is not allowed: cast one of them",
                                call.type(0).short_name(), call.type(1).short_name());
  }
  if (has_string && op != Operation::Add) call.refuse();
  if (either(&DataType::is_nested)) {
    if (has_string) call.refuse();
    return bind_nested_arithmetic(call);
  }
  if (op == Operation::Divide && (call.type(0) == Boolean || call.type(1) == Boolean) &&
      either(&DataType::is_decimal)) {
    return {Float64, float_kernel(op, Float64), {Float64, Float64}};
  }
  DataType type =
      has_string ? common_type(call, {{{call.type(0)}, {call.type(1)}}}) : common_type(call);
  if (type.is_decimal()) return bind_decimal_arithmetic(call, op);
  if (type.storage() == Storage::View && op == Operation::Add)
    return {type, concatenate, {type, type}};
  if (type.storage() == Storage::View || type.has_categories()) call.refuse();
  if (type == Float16) return through_float32(call);
  if (op == Operation::Divide && !type.is_float()) type = Float64;
  if (type == Boolean && op != Operation::Add) call.refuse();
  type = type == Boolean ? UInt32 : widened_for_literals(call, op, type);
  if (type.is_integer()) return bind_integer_arithmetic(call, op, type);
  return {type, float_kernel(op, type), {type, type}};
}

Binding bind_sum_horizontal(const Call& call) {
  DataType type = common_type(call);
  if (type.has_categories() || type.is_nested()) call.refuse();
  const bool fits = type == Boolean || (type.is_integer() && type.width() < 4);
  // As for a column's sum.
  if (type == Boolean) type = UInt32;
  if (type.is_integer() && type.width() < 4) type = Int64;
  if (type.is_decimal()) type = Decimal(kMaxDecimalPrecision, type.scale());
  const bool ignore_nulls = call.options.get<bool>("ignore_nulls");
  ExprPtr sum;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    ExprPtr term = make_cast(make_argument(i), type);
    if (ignore_nulls && !type.is_null()) {
      const Scalar zero = type.storage() == Storage::View ? Scalar("") : Scalar(0);
      term = make_expr("fill_null", {term, make_cast(make_literal(zero), type)});
    }
    sum = sum ? make_expr("add", {sum, term}, fits ? unchecked() : Options()) : term;
  }
  return rewrite(sum);
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const char* name, Operation op, Properties properties,
                       FunctionId id = FunctionId::Other) {
    registry.add(name, 2, [op](const Call& call) { return bind_arithmetic(call, op); },
                 {{common_options::overflow()}, kPropagatesNulls | properties, id});
  };
  add("add", Operation::Add, kFailsOnlyByOverflow, FunctionId::Add);
  add("sub", Operation::Subtract, kFailsOnlyByOverflow, FunctionId::Subtract);
  add("mul", Operation::Multiply, kFailsOnlyByOverflow, FunctionId::Multiply);
  add("truediv", Operation::Divide, kNoProperties, FunctionId::Divide);
  add("floordiv", Operation::FloorDivide, kFailsOnlyByOverflow);
  add("mod", Operation::Modulo, kNoProperties);
  registry.add("sum_horizontal", Arity::variadic(), bind_sum_horizontal,
               {.options = {{"ignore_nulls", true}}});
});

}  // namespace
}  // namespace frazil
