// The shape of distributions: skew, kurtosis, entropy, cov, corr.
#include <numbers>

#include "frazil/function/aggregate/moment_reduction.h"
#include "frazil/function/segments.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

void require_numbers(const Call& call) {
  for (const Argument& argument : call.arguments) {
    const DataType& type = argument.type;
    if (!type.is_numeric() && !type.is_temporal() && type != Boolean && !type.is_null()) {
      call.refuse();
    }
  }
}

Binding bind_higher_moment(const Call& call) {
  require_numbers(call);
  const auto finish = [is_skew = call.name == "skew", bias = call.options.get<bool>("bias"),
                       fisher = call.options.get_if_declared<bool>("fisher")](
                          const Moments<4>& moments, double& out) {
    return is_skew ? moments.skew(bias, out) : moments.kurtosis(fisher, bias, out);
  };
  return {Float64, reduce_to_shape(finish), {Float64}};
}

// -sum(p log p) over p = x / S is log S - sum(x log x) / S, which needs only one pass.
Binding bind_entropy(const Call& call) {
  if (call.type() != Float64) return through_float64(call);
  const ExprPtr values = make_argument(0);
  const ExprPtr base = make_literal(call.options.get<double>("base"));
  const ExprPtr terms = make_expr("sum", {make_expr("x_log_y", {values, values, base})});
  if (!call.options.get<bool>("normalize")) return rewrite(make_expr("neg", {terms}));
  const ExprPtr total = make_expr("sum", {values});
  return rewrite(
      make_expr("sub", {make_expr("log", {total, base}), make_expr("truediv", {terms, total})}));
}

DataType float_type_of_pair(const Call& call) {
  const auto type = supertype(call.type(0), call.type(1));
  return type && type->is_float() ? *type : Float64;
}

Binding bind_spearman(const Call& call) {
  const ExprPtr complete = make_expr("and", {make_expr("is_not_null", {make_argument(0)}),
                                             make_expr("is_not_null", {make_argument(1)})});
  std::vector<ExprPtr> ranks;
  for (size_t i = 0; i < 2; ++i) {
    const ExprPtr values = make_expr("filter", {make_argument(i), complete});
    ranks.push_back(make_expr("rank", {values}));
    if (call.options.get<bool>("propagate_nans") && call.type(i).is_float()) {
      ranks[i] = make_expr("when", {make_expr("is_nan", {values}), values, ranks[i]});
    }
  }
  return rewrite(make_cast(make_expr("corr", ranks), float_type_of_pair(call)));
}

Binding bind_pair(const Call& call) {
  if (call.name == "corr" && call.options.choice("method") == 1) return bind_spearman(call);
  require_numbers(call);
  if (const DataType type = float_type_of_pair(call); type != Float64) {
    const std::vector wide = {make_cast(make_argument(0), Float64),
                              make_cast(make_argument(1), Float64)};
    return rewrite(make_cast(make_expr(std::string(call.name), wide, call.options.given()), type));
  }
  const auto finish = [is_cov = call.name == "cov",
                       ddof = call.options.get_if_declared<double>("ddof")](
                          const CoMoments& moments, double& out) {
    out = moments.correlation();
    return is_cov ? moments.covariance(ddof, out) : moments.x.count > 0;
  };
  return {Float64, reduce_pairs(finish), {Float64, Float64}};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("skew", 1, bind_higher_moment, {.options = {{"bias", true}}});
  registry.add("kurtosis", 1, bind_higher_moment, {.options = {{"fisher", true}, {"bias", true}}});
  registry.add("entropy", 1, bind_entropy,
               {.options = {{"base", std::numbers::e}, {"normalize", true}}});
  registry.add("cov", 2, bind_pair, {.options = {common_options::ddof()}});
  registry.add("corr", 2, bind_pair,
               {.options = {one_of("method", {"pearson", "spearman"}), {"propagate_nans", false}}});
});

}  // namespace
}  // namespace frazil
