// Functions written with comparisons and sums: clip, sign, truncdiv, and the extremes, mean and
// running sums of a row.
#include "frazil/function/exact_cast.h"
#include "frazil/function/overflow.h"
#include "frazil/function/scalar/arithmetic.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

// A null bound, or a NaN value, changes nothing.
Binding bind_clip(const Call& call) {
  const DataType& type = call.type();
  ExprPtr value = make_argument(0);
  if (call.type(1).is_null() && call.type(2).is_null()) return rewrite(value);
  if (!type.is_numeric() && !type.is_temporal()) call.refuse();
  // The binder's own casts know where a Date starts in a zone.
  std::vector<DataType> casts{type, Null, Null};
  for (const size_t i : {2, 1}) {
    if (call.type(i).is_null()) continue;
    casts[i] = call.type(i) == Date && is_instant(type) ? type : call.type(i);
    const ExprPtr bound =
        type.is_float() ? make_cast(make_argument(i), type) : make_fitted(make_argument(i), type);
    // A bound between two values of the type is an error only for a row that it would replace.
    const bool is_between = type.is_numeric() && !type.is_float() && may_round(call.type(i), type);
    ExprPtr is_beyond =
        make_expr(i == 1 ? "lt" : "gt", {make_argument(0), is_between ? make_argument(i) : bound});
    if (type.is_float()) {
      const ExprPtr greater = i == 1 ? bound : make_argument(0);
      is_beyond = make_expr("and", {is_beyond, make_expr("is_not_nan", {greater})});
    }
    value = make_expr("when", {is_beyond, bound, value});
  }
  return {type, Rewrite{value}, casts};
}

Binding bind_sign(const Call& call) {
  if (!call.type().is_numeric()) call.refuse();
  const ExprPtr value = make_argument(0);
  const auto number = [&](int whole) { return make_cast(make_literal(whole), call.type()); };
  ExprPtr is_positive = make_expr("gt", {value, number(0)});
  if (call.type().is_unsigned_integer()) return rewrite(make_cast(is_positive, call.type()));
  if (call.type().is_float())
    is_positive = make_expr("and", {is_positive, make_expr("is_not_nan", {value})});
  return rewrite(make_expr(
      "when", {is_positive, number(1), make_expr("lt", {value, number(0)}), number(-1), value}));
}

Binding bind_truncdiv(const Call& call) {
  if (call.type(0).is_nested() || call.type(1).is_nested()) return bind_nested_arithmetic(call);
  const auto type = supertype(call.arguments);
  if (!type || !type->is_numeric()) call.refuse();
  const std::vector operands = {make_argument(0), make_argument(1)};
  if (type->is_float())
    return rewrite(make_expr("round", {make_expr("truediv", operands)}, {{"mode", "to_zero"}}));
  const ExprPtr zero = make_literal(0, true);
  const ExprPtr floor = make_expr("floordiv", operands);
  const ExprPtr was_rounded = make_expr(
      "and", {make_expr("lt", {floor, zero}), make_expr("ne", {make_expr("mod", operands), zero})});
  return rewrite(make_expr(
      "when", {was_rounded, make_expr("add", {floor, make_literal(1, true)}, unchecked()), floor}));
}

// Null loses to NaN, which loses to every number.
Binding bind_extreme_horizontal(const Call& call) {
  refuse_ambiguous_numbers(call);
  const DataType type = common_type(call);
  const auto is_not_text = [](const Argument& one) {
    return one.type != String && !one.type.is_null() && !one.type.has_categories();
  };
  if (type == String && std::ranges::any_of(call.arguments, is_not_text)) call.refuse();
  const bool greatest = call.name == "max_horizontal";
  ExprPtr best = make_cast(make_argument(0), type);
  for (size_t i = 1; i < call.arguments.size() && !type.is_null(); ++i) {
    const ExprPtr next = make_cast(make_argument(i), type);
    ExprPtr wins = make_expr(greatest ? "gt" : "lt", {next, best});
    if (greatest && type.is_float()) {
      wins = make_expr("and", {make_expr("or", {wins, make_expr("is_nan", {best})}),
                               make_expr("is_not_nan", {next})});
    }
    best = make_expr("when", {make_expr("or", {wins, make_expr("is_null", {best})}), next, best});
  }
  Binding binding = rewrite(best);
  if (type.is_temporal()) binding.casts.assign(call.arguments.size(), type);
  return binding;
}

Binding bind_mean_horizontal(const Call& call) {
  std::vector<ExprPtr> values;
  std::vector<ExprPtr> present;
  std::vector<Argument> typed;
  for (const Argument& argument : call.arguments) {
    if (!argument.type.is_numeric() && argument.type != Boolean && !argument.type.is_null())
      call.refuse();
    typed.push_back({argument.type});
    present.push_back(make_expr("is_not_null", {make_argument(values.size())}));
    values.push_back(make_cast(make_argument(values.size()), Float64));
  }
  const auto type = supertype(typed);
  const ExprPtr count = make_expr("sum_horizontal", present);
  const ExprPtr mean = make_expr(
      "truediv", {make_expr("sum_horizontal", values, call.options.with_defaults()), count});
  const ExprPtr result =
      make_expr("when", {make_expr("gt", {count, make_literal(0U)}), mean, make_literal(Scalar())});
  return rewrite(make_cast(result, type && type->is_float() ? *type : Float64));
}

Binding bind_cum_sum_horizontal(const Call& call) {
  DataType type = common_type(call);
  if (type == Boolean) type = UInt32;
  std::vector<ExprPtr> totals;
  std::vector<std::string> names;
  for (const Argument& argument : call.arguments) {
    const ExprPtr term = make_cast(make_argument(totals.size()), type);
    totals.push_back(totals.empty() ? term : make_expr("add", {totals.back(), term}));
    names.push_back(argument.name);
  }
  Binding binding = rewrite(make_expr("struct", totals, {{"names", names}}));
  binding.name = "cum_sum";
  return binding;
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("clip", 3, bind_clip);
  registry.add("sign", 1, bind_sign, kPropagatesNulls);
  registry.add("truncdiv", 2, bind_truncdiv);
  registry.add("min_horizontal", Arity::variadic(), bind_extreme_horizontal);
  registry.add("max_horizontal", Arity::variadic(), bind_extreme_horizontal);
  registry.add("mean_horizontal", Arity::variadic(), bind_mean_horizontal,
               {.options = {{"ignore_nulls", true}}});
  registry.add("cum_sum_horizontal", Arity::variadic(), bind_cum_sum_horizontal);
});

}  // namespace
}  // namespace frazil
