// Expr's methods that read neighbouring rows.
#include "frazil/api/expr.h"

namespace frazil {
namespace {

template <typename Keywords>
Options smoothing(const Keywords& given) {
  Options options{{"com", given.com},
                  {"span", given.span},
                  {"half_life", given.half_life},
                  {"alpha", given.alpha},
                  {"min_samples", given.min_samples},
                  {"ignore_nulls", given.ignore_nulls}};
  if constexpr (requires { given.adjust; }) options.set("adjust", given.adjust);
  if constexpr (requires { given.bias; }) options.set("bias", given.bias);
  return options;
}

}  // namespace

Expr Expr::shift(const Expr& n, const Expr& fill_value) const {
  return call("shift", {n, fill_value});
}
Expr Expr::diff(const Expr& n, const std::string& null_behavior) const {
  return call("diff", {n}, {{"null_behavior", null_behavior}});
}
Expr Expr::pct_change(const Expr& n) const { return call("pct_change", {n}); }
Expr Expr::forward_fill(std::optional<int64_t> limit) const {
  return call("fill_null_by_strategy", {}, {{"limit", limit}, {"strategy", "forward"}});
}
Expr Expr::backward_fill(std::optional<int64_t> limit) const {
  return call("fill_null_by_strategy", {}, {{"limit", limit}, {"strategy", "backward"}});
}
Expr Expr::interpolate(const std::string& method) const {
  return call("interpolate", {}, {{"method", method}});
}
Expr Expr::interpolate_by(const IntoExpr& by) const { return call("interpolate_by", {by}); }
Expr Expr::peak_max() const { return call("peak_max"); }
Expr Expr::peak_min() const { return call("peak_min"); }
Expr Expr::cum_sum(bool reverse) const { return call("cum_sum", {}, {{"reverse", reverse}}); }
Expr Expr::cum_prod(bool reverse) const { return call("cum_prod", {}, {{"reverse", reverse}}); }
Expr Expr::cum_min(bool reverse) const { return call("cum_min", {}, {{"reverse", reverse}}); }
Expr Expr::cum_max(bool reverse) const { return call("cum_max", {}, {{"reverse", reverse}}); }
Expr Expr::cum_count(bool reverse) const { return call("cum_count", {}, {{"reverse", reverse}}); }
Expr Expr::ewm_mean(const EwmMeanOptions& options) const {
  return call("ewm_mean", {}, smoothing(options));
}
Expr Expr::ewm_sum(const EwmSumOptions& options) const {
  return call("ewm_sum", {}, smoothing(options));
}
Expr Expr::ewm_var(const EwmSpreadOptions& options) const {
  return call("ewm_var", {}, smoothing(options));
}
Expr Expr::ewm_std(const EwmSpreadOptions& options) const {
  return call("ewm_std", {}, smoothing(options));
}
Expr Expr::ewm_mean_by(const IntoExpr& by, const std::string& half_life) const {
  return call("ewm_mean_by", {by}, {{"half_life", half_life}});
}
Expr Expr::ewm_sum_by(const IntoExpr& by, const std::string& half_life) const {
  return call("ewm_sum_by", {by}, {{"half_life", half_life}});
}
Expr Expr::fill_null_by_strategy(const std::string& strategy) const {
  return call("fill_null_by_strategy", {}, {{"strategy", strategy}});
}

}  // namespace frazil
