// var, std and median.
#include <cmath>

#include "frazil/algorithm/select.h"
#include "frazil/function/aggregate/accumulation.h"
#include "frazil/function/aggregate/moment_reduction.h"
#include "frazil/function/order/ranking.h"
#include "frazil/function/registry.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/scalar/time_units.h"

namespace frazil {
namespace {

Segmented median(std::span<const Segmented> arguments) {
  const Segmented& input = arguments[0];
  const double* values = input.values.values<double>();
  Vector<double> medians(input.count(), 0);
  Vector<double> scratch;
  const Bitmap validity = Bitmap::from_test(input.count(), [&](size_t segment) {
    scratch.clear();
    const size_t first = input.start(segment);
    double* end = scratch.extend(input.length(segment));
    for_each_valid(input.values.validity().slice(first), nullptr, input.length(segment),
                   [&](size_t, size_t row) { *end++ = values[first + row] + 0.0; });
    scratch.resize(end - scratch.begin());
    if (scratch.empty()) return false;
    const auto [lower, upper] = select_pair(scratch, (scratch.size() - 1) / 2);
    medians[segment] = scratch.size() % 2 == 1 ? lower : point_between(lower, upper, 0.5);
    return true;
  });
  return one_for_each_segment(Column::of_values(Float64, medians.release(), validity));
}

// These work in Float64; other types go there and back.
Binding by_way_of_float(const Call& call) {
  const DataType& type = call.type();
  const bool keeps_unit =
      type.is_temporal() &&
      (call.name == "median" || (call.name == "std" && type.id() == TypeId::Duration));
  if (type.is_null()) return {type, Rewrite{make_expr("max", {make_argument(0)})}};
  if (!type.is_numeric() && type != Boolean && !keeps_unit) call.refuse();
  DataType result = type.is_float() || keeps_unit ? type : Float64;
  if (type == Date) result = Datetime();
  ExprPtr values = make_argument(0);
  if (keeps_unit) values = make_lenient_cast(make_lenient_cast(values, result), Int64);
  values =
      make_expr(std::string(call.name), {make_lenient_cast(values, Float64)}, call.options.given());
  return {result, Rewrite{make_lenient_cast(keeps_unit ? make_lenient_cast(values, Int64) : values,
                                            result)}};
}

Binding bind_variance(const Call& call) {
  if (call.type() != Float64) return by_way_of_float(call);
  const auto statistic = [ddof = call.options.get<double>("ddof"), is_root = call.name == "std"](
                             const Moments<2>& moments, double& out) {
    const bool is_valid = moments.variance(ddof, out);
    if (is_root) out = std::sqrt(out);
    return is_valid;
  };
  return {Float64, reduce_to_spread(statistic)};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("var", 1, bind_variance,
               {.options = {common_options::ddof()}, .id = FunctionId::Var});
  registry.add("std", 1, bind_variance,
               {.options = {common_options::ddof()}, .id = FunctionId::Std});
  registry.add("median", 1,
               [](const Call& call) {
                 if (counts_nanoseconds(call.type())) {
                   return rewrite(make_expr("quantile", {make_argument(0), make_literal(0.5)},
                                            {{"interpolation", "linear"}}));
                 }
                 if (call.type() != Float64) return by_way_of_float(call);
                 return Binding{Float64, WholeSegment{ResultLength::One, median}};
               },
               {.id = FunctionId::Median});
});

}  // namespace
}  // namespace frazil
