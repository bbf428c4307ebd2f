// The least-squares line of y on x, as SQL's regr_ functions define it. Pairs with a null are left
// out.
#include <cmath>
#include <optional>
#include <utility>

#include "frazil/function/aggregate/moment_reduction.h"
#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

// For at least one pair.
using Statistic = std::optional<double> (*)(const CoMoments&);

void require_numbers_or_nulls(const Call& call) {
  for (const Argument& argument : call.arguments) {
    if (!argument.type.is_numeric() && argument.type != Boolean && !argument.type.is_null())
      call.refuse();
  }
}

Binding bind_regression(const Call& call, Statistic statistic) {
  require_numbers_or_nulls(call);
  const auto finish = [statistic](CoMoments moments, double& out) {
    std::swap(moments.x, moments.y);  // The first argument is y.
    const std::optional<double> value = moments.x.count > 0 ? statistic(moments) : std::nullopt;
    out = value.value_or(0);
    return value.has_value();
  };
  return {Float64, reduce_pairs(finish), {Float64, Float64}};
}

// A vertical line has none.
std::optional<double> slope(const CoMoments& pairs) {
  if (pairs.x.sums[0] == 0) return std::nullopt;
  return pairs.products / pairs.x.sums[0];
}

std::optional<double> intercept(const CoMoments& pairs) {
  const std::optional<double> rise = slope(pairs);
  return rise ? std::optional(pairs.y.mean - *rise * pairs.x.mean) : std::nullopt;
}

std::optional<double> explained_share(const CoMoments& pairs) {
  if (pairs.x.sums[0] == 0) return std::nullopt;
  return pairs.y.sums[0] == 0 ? 1 : *slope(pairs) * (pairs.products / pairs.y.sums[0]);
}

Binding bind_pair_count(const Call& call) {
  require_numbers_or_nulls(call);
  const ExprPtr is_whole = make_expr("and", {make_expr("is_not_null", {make_argument(0)}),
                                             make_expr("is_not_null", {make_argument(1)})});
  return rewrite(make_expr("count_true", {is_whole}));
}

Binding bind_pair_mean(const Call& call, size_t side) {
  require_numbers_or_nulls(call);
  const ExprPtr has_other = make_expr("is_not_null", {make_argument(1 - side)});
  return rewrite(make_expr(
      "mean", {make_expr("keep_where", {make_cast(make_argument(side), Float64), has_other})}));
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const char* name, Statistic statistic) {
    registry.add(name, 2, [=](const Call& call) { return bind_regression(call, statistic); });
  };
  registry.add("regr_count", 2, bind_pair_count);
  registry.add("regr_avgx", 2, [](const Call& call) { return bind_pair_mean(call, 1); });
  registry.add("regr_avgy", 2, [](const Call& call) { return bind_pair_mean(call, 0); });
  add("regr_sxx", [](const CoMoments& pairs) { return std::optional(pairs.x.sums[0]); });
  add("regr_syy", [](const CoMoments& pairs) { return std::optional(pairs.y.sums[0]); });
  add("regr_sxy", [](const CoMoments& pairs) { return std::optional(pairs.products); });
  add("regr_slope", slope);
  add("regr_intercept", intercept);
  add("regr_r2", explained_share);
});

}  // namespace
}  // namespace frazil
