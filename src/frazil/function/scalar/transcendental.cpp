// Logarithms, exponentials and trigonometry. All but Float16 and Float32 work in Float64.
#include <cmath>
#include <numbers>

#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

DataType float_type(const Call& call, size_t count) {
  for (const Argument& argument : call.arguments) {
    if (!argument.type.is_numeric() && argument.type != Boolean && !argument.type.is_null()) {
      call.refuse();
    }
  }
  // The first float that is not a bare number decides.
  for (const Argument& argument : call.arguments.first(count)) {
    if (argument.type.is_float() && !argument.untyped) return argument.type;
  }
  return Float64;
}

using Unary = double (*)(double);

Binding bind_unary(const Call& call, Unary function) {
  const DataType type = float_type(call, 1);
  if (type == Float16) return through_float32(call);
  const auto kernel = [function](const Column& column) {
    return dispatch_float(column.type().storage(), [&]<typename T>(T) {
      return map_values<T, T>(column, column.type(), function);
    });
  };
  return {type, unary(kernel), {type}};
}

Binding bind_log(const Call& call) {
  const DataType type = float_type(call, 2);
  const auto& base = call.arguments[1].literal;
  const ExprPtr value = make_cast(make_argument(0), type);
  if (base && !base->is_null() && base->type().is_numeric()) {
    if (base->as_double() == std::numbers::e) return rewrite(make_expr("ln", {value}));
  }
  const auto ln = [](const ExprPtr& number) {
    return make_expr("ln", {make_cast(number, Float64)});
  };
  return rewrite(make_cast(make_expr("truediv", {ln(value), ln(make_argument(1))}), type));
}

Binding bind_x_log_y(const Call& call) {
  const DataType type = float_type(call, 2);
  const ExprPtr x = make_cast(make_argument(0), type);
  const ExprPtr y = make_cast(make_argument(1), type);
  const ExprPtr is_zero =
      make_expr("and", {make_expr("eq", {x, make_literal(0, true)}), make_expr("is_not_nan", {y})});
  const ExprPtr logarithm = make_cast(make_expr("log", {y, make_argument(2)}), type);
  return rewrite(
      make_expr("when", {is_zero, make_literal(0.0, true), make_expr("mul", {x, logarithm})}));
}

Binding bind_arctan2(const Call& call) {
  const DataType type = float_type(call, 2);
  if (type == Float16) return through_float32(call);
  const auto kernel = [type](Columns columns) {
    return dispatch_float(type.storage(), [&]<typename T>(T) {
      return map_pairs<T>(columns, type, [](T y, T x) { return std::atan2(y, x); });
    });
  };
  return {type, kernel, {type, type}};
}

Binding bind_is_close(const Call& call) {
  if (!call.type(0).is_numeric() || !call.type(1).is_numeric()) call.refuse();
  const auto absolute = call.options.get<double>("abs_tol");
  const auto relative = call.options.get<double>("rel_tol");
  if (absolute < 0 || relative < 0) {
    fail<ComputeError>("`{}` must be non-negative", absolute < 0 ? "abs_tol" : "rel_tol");
  }
  const auto kernel = [=, nans_equal = call.options.get<bool>("nans_equal")](Columns columns) {
    const Rows<double> lefts(columns[0]);
    const Rows<double> rights(columns[1]);
    const Bitmap bits = Bitmap::from_test(columns[0].size(), [&](size_t row) {
      const double left = lefts[row];
      const double right = rights[row];
      if (!std::isfinite(left) || !std::isfinite(right)) {
        return left == right || (nans_equal && std::isnan(left) && std::isnan(right));
      }
      return std::abs(left - right) <=
             std::max(relative * std::max(std::abs(left), std::abs(right)), absolute);
    });
    return Column::of_bits(columns[0].size(), bits, joint_validity(columns));
  };
  return {Boolean, kernel, {Float64, Float64}};
}

const FunctionFamily kFamily([](Registry& registry) {
  const std::pair<const char*, Unary> functions[] = {
      {"ln", std::log},
      {"log10", std::log10},
      {"log1p", std::log1p},
      {"exp", std::exp},
      {"cbrt", std::cbrt},
      {"erf", std::erf},
      {"erfc", std::erfc},
      {"sin", std::sin},
      {"cos", std::cos},
      {"tan", std::tan},
      {"cot", [](double angle) { return 1 / std::tan(angle); }},
      {"arcsin", std::asin},
      {"arccos", std::acos},
      {"arctan", std::atan},
      {"sinh", std::sinh},
      {"cosh", std::cosh},
      {"tanh", std::tanh},
      {"arcsinh", std::asinh},
      {"arccosh", std::acosh},
      {"arctanh", std::atanh},
      {"degrees", [](double angle) { return angle * (180 / std::numbers::pi); }},
      {"radians", [](double angle) { return angle * (std::numbers::pi / 180); }}};
  for (const auto& entry : functions) {
    // The APIs reach it as `log`.
    const Properties visibility = entry.first == std::string_view("ln") ? kInternal : kNoProperties;
    registry.add(
        entry.first, 1, [entry](const Call& call) { return bind_unary(call, entry.second); },
        kPropagatesNulls | visibility);
  }
  registry.add("log", 2, bind_log, kPropagatesNulls);
  registry.add("x_log_y", 3, bind_x_log_y);
  registry.add("arctan2", 2, bind_arctan2, kPropagatesNulls);
  registry.add("is_close", 2, bind_is_close,
               {.options = {{"abs_tol", 0.0}, {"rel_tol", 1e-9}, {"nans_equal", false}},
                .properties = kPropagatesNulls});
});

}  // namespace
}  // namespace frazil
