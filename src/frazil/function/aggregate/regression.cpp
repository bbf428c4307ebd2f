// The least-squares line of y on x, as SQL's regr_ functions define it. Pairs with a null are left
// out.
#include <cmath>
#include <optional>

#include "frazil/function/aggregate/moments.h"
#include "frazil/function/aggregate/plain_state.h"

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
  const auto read = [](Columns in, size_t row) {
    return CoMoments::of(in[1].values<double>()[row], in[0].values<double>()[row]);
  };
  const auto finish = [statistic](const CoMoments& moments, double& out) {
    const std::optional<double> value = moments.x.count > 0 ? statistic(moments) : std::nullopt;
    out = value.value_or(0);
    return value.has_value();
  };
  return {Float64, plain_reduction<double>(Float64, read, finish), {Float64, Float64}};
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

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const char* name, Statistic statistic) {
    registry.add(name, 2, [=](const Call& call) { return bind_regression(call, statistic); });
  };
  registry.add("regr_count", 2, bind_pair_count);
  add("regr_avgx", [](const CoMoments& pairs) { return std::optional(pairs.x.mean); });
  add("regr_avgy", [](const CoMoments& pairs) { return std::optional(pairs.y.mean); });
  add("regr_sxx", [](const CoMoments& pairs) { return std::optional(pairs.x.sums[0]); });
  add("regr_syy", [](const CoMoments& pairs) { return std::optional(pairs.y.sums[0]); });
  add("regr_sxy", [](const CoMoments& pairs) { return std::optional(pairs.products); });
  add("regr_slope", slope);
  add("regr_intercept", intercept);
  add("regr_r2", explained_share);
});

}  // namespace
}  // namespace frazil
