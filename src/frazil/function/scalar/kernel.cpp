#include "frazil/function/scalar/kernel.h"

#include <bit>

#include "frazil/column/format_value.h"

namespace frazil {

Bitmap joint_validity(Columns columns) {
  Bitmap validity;
  for (const Column& column : columns) {
    if (column.may_have_nulls()) {
      validity = intersect(validity, column.row_validity(), column.size());
    }
  }
  return validity;
}

Bitmap row_bits(const Column& booleans) {
  if (booleans.is_flat()) return booleans.bits();
  return Bitmap::filled(booleans.size(), booleans.base().bits()[0]);
}

Bitmap true_bits(const Column& booleans) {
  return intersect(row_bits(booleans), booleans.row_validity(), booleans.size());
}

std::optional<size_t> first_row_in(const Bitmap& bits, const Bitmap& except, size_t rows) {
  if (!except) return std::nullopt;
  for (size_t w = 0; w * 64 < rows; ++w) {
    const uint64_t word =
        (bits ? bits.word(w) : ~uint64_t{0}) & ~except.word(w) & low_bits(rows - w * 64);
    if (word != 0) return w * 64 + std::countr_zero(word);
  }
  return std::nullopt;
}

Elementwise unary(std::function<Column(const Column&)> kernel) {
  return [kernel = std::move(kernel)](Columns columns) { return kernel(columns[0]); };
}

Binding rewrite(ExprPtr expression) { return {Null, Rewrite{std::move(expression)}}; }

ExprPtr make_cast(ExprPtr value, const DataType& type) {
  return make_expr("cast", {std::move(value)}, {{"dtype", type}, {"strict", true}});
}

ExprPtr make_lenient_cast(ExprPtr value, const DataType& type) {
  return make_expr("cast", {std::move(value)}, {{"dtype", type}, {"strict", false}});
}

std::vector<ExprPtr> all_arguments(const Call& call) {
  std::vector<ExprPtr> arguments(call.arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = make_argument(i);
  return arguments;
}

Binding through_float32(const Call& call) {
  std::vector<ExprPtr> arguments;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    arguments.push_back(make_cast(make_cast(make_argument(i), Float16), Float32));
  }
  return rewrite(
      make_cast(make_expr(std::string(call.name), arguments, call.options.given()), Float16));
}

std::optional<size_t> first_lost_row(Columns columns, const Column& result) {
  if (!result.may_have_nulls()) return std::nullopt;
  return first_row_in(joint_validity(columns), result.row_validity(), result.size());
}

Column require_in_range(std::string_view operation, Columns columns, Column result) {
  if (const auto row = first_lost_row(columns, result)) {
    std::string values;
    for (const Column& column : columns) {
      // Extreme temporal values have no calendar form, so show their counts.
      const DataType& type = column.type();
      values += values.empty() ? "" : " and ";
      values += format_value(type.is_temporal() ? column.relabel(type.physical()) : column, *row);
    }
    fail<ComputeError>("overflow in `{}` of {}: the result does not fit in {}", operation, values,
                       result.type().to_string());
  }
  return result;
}

}  // namespace frazil
