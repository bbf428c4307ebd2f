// Tests for null, NaN and infinity.
#include <cmath>

#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

Column is_null(const Column& column) {
  return Column::of_bits(column.size(), invert(column.validity(), column.size()));
}

Column is_not_null(const Column& column) {
  const size_t rows = column.size();
  return Column::of_bits(rows, column.validity() ? column.validity() : Bitmap::filled(rows, true));
}

template <typename Test>
Binding bind_float_test(const Call& call, Test test) {
  const DataType& type = call.type();
  if (!type.is_float() && !type.is_integer() && !type.is_null()) call.refuse();
  const auto kernel = [test](const Column& column) {
    const size_t rows = column.size();
    if (!column.type().is_float()) {
      return Column::of_bits(rows, Bitmap::filled(rows, test(0.0)), column.validity());
    }
    const Bitmap bits = dispatch_float(column.type().storage(), [&]<typename T>(T) {
      return Bitmap::from_test(
          rows, [test, values = column.values<T>()](size_t row) { return test(values[row]); });
    });
    return Column::of_bits(rows, bits, column.validity());
  };
  return {Boolean, unary(kernel), {type == Float16 ? Float32 : type}};
}

Binding bind_fill_nan(const Call&) {
  return rewrite(make_expr(
      "when", {make_expr("is_nan", {make_argument(0)}), make_argument(1), make_argument(0)}));
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("is_null", 1, [](const Call&) { return Binding{Boolean, unary(is_null)}; },
               {.id = FunctionId::IsNull});
  registry.add("is_not_null", 1, [](const Call&) { return Binding{Boolean, unary(is_not_null)}; },
               {.id = FunctionId::IsNotNull});
  const auto add = [&](const char* name, auto test) {
    registry.add(
        name, 1, [test](const Call& call) { return bind_float_test(call, test); },
        kPropagatesNulls);
  };
  add("is_nan", [](auto value) { return std::isnan(value); });
  add("is_not_nan", [](auto value) { return !std::isnan(value); });
  add("is_finite", [](auto value) { return std::isfinite(value); });
  add("is_infinite", [](auto value) { return std::isinf(value); });
  registry.add("fill_nan", 2, bind_fill_nan);
});

}  // namespace
}  // namespace frazil
