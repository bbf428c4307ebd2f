// Expr's rolling windows.
#include "frazil/api/expr.h"
#include "frazil/syntax/rewriting.h"

namespace frazil {
namespace {

template <typename Keywords>
Options fixed_window(int64_t size, const Keywords& given) {
  Options options{{"window_size", size},
                  {"weights", given.weights},
                  {"min_samples", given.min_samples},
                  {"center", given.center}};
  if constexpr (requires { given.ddof; }) options.set("ddof", given.ddof);
  return options;
}

template <typename Keywords>
Options window_by_index(const std::string& size, const Keywords& given) {
  Options options{
      {"window_size", size}, {"min_samples", given.min_samples}, {"closed", name_of(given.closed)}};
  if constexpr (requires { given.ddof; }) options.set("ddof", given.ddof);
  return options;
}

}  // namespace

Expr Expr::rolling_sum(int64_t window_size, const RollingOptions& options) const {
  return call("rolling_sum", {}, fixed_window(window_size, options));
}
Expr Expr::rolling_min(int64_t window_size, const RollingOptions& options) const {
  return call("rolling_min", {}, fixed_window(window_size, options));
}
Expr Expr::rolling_max(int64_t window_size, const RollingOptions& options) const {
  return call("rolling_max", {}, fixed_window(window_size, options));
}
Expr Expr::rolling_mean(int64_t window_size, const RollingOptions& options) const {
  return call("rolling_mean", {}, fixed_window(window_size, options));
}
Expr Expr::rolling_median(int64_t window_size, const RollingOptions& options) const {
  return call("rolling_median", {}, fixed_window(window_size, options));
}
Expr Expr::rolling_std(int64_t window_size, const RollingSpreadOptions& options) const {
  return call("rolling_std", {}, fixed_window(window_size, options));
}
Expr Expr::rolling_var(int64_t window_size, const RollingSpreadOptions& options) const {
  return call("rolling_var", {}, fixed_window(window_size, options));
}
Expr Expr::rolling_quantile(double quantile, const RollingQuantileOptions& options) const {
  return call("rolling_quantile", {},
              {{"quantile", quantile},
               {"interpolation", options.interpolation},
               {"window_size", options.window_size},
               {"weights", options.weights},
               {"min_samples", options.min_samples},
               {"center", options.center}});
}
Expr Expr::rolling_skew(int64_t window_size, const RollingSkewOptions& options) const {
  return call("rolling_skew", {},
              {{"window_size", window_size},
               {"bias", options.bias},
               {"min_samples", options.min_samples},
               {"center", options.center}});
}
Expr Expr::rolling_kurtosis(int64_t window_size, const RollingKurtosisOptions& options) const {
  return call("rolling_kurtosis", {},
              {{"window_size", window_size},
               {"fisher", options.fisher},
               {"bias", options.bias},
               {"min_samples", options.min_samples},
               {"center", options.center}});
}
Expr Expr::rolling_rank(int64_t window_size, const RollingRankOptions& options) const {
  return call("rolling_rank", {},
              {{"window_size", window_size},
               {"method", options.method},
               {"seed", options.seed},
               {"min_samples", options.min_samples},
               {"center", options.center}});
}
Expr Expr::rolling_sum_by(const IntoExpr& by, const std::string& window_size,
                          const RollingSumByOptions& options) const {
  return call("rolling_sum_by", {by}, window_by_index(window_size, options));
}
Expr Expr::rolling_min_by(const IntoExpr& by, const std::string& window_size,
                          const RollingByOptions& options) const {
  return call("rolling_min_by", {by}, window_by_index(window_size, options));
}
Expr Expr::rolling_max_by(const IntoExpr& by, const std::string& window_size,
                          const RollingByOptions& options) const {
  return call("rolling_max_by", {by}, window_by_index(window_size, options));
}
Expr Expr::rolling_mean_by(const IntoExpr& by, const std::string& window_size,
                           const RollingByOptions& options) const {
  return call("rolling_mean_by", {by}, window_by_index(window_size, options));
}
Expr Expr::rolling_median_by(const IntoExpr& by, const std::string& window_size,
                             const RollingByOptions& options) const {
  return call("rolling_median_by", {by}, window_by_index(window_size, options));
}
Expr Expr::rolling_std_by(const IntoExpr& by, const std::string& window_size,
                          const RollingSpreadByOptions& options) const {
  return call("rolling_std_by", {by}, window_by_index(window_size, options));
}
Expr Expr::rolling_var_by(const IntoExpr& by, const std::string& window_size,
                          const RollingSpreadByOptions& options) const {
  return call("rolling_var_by", {by}, window_by_index(window_size, options));
}
Expr Expr::rolling_quantile_by(const IntoExpr& by, const std::string& window_size, double quantile,
                               const RollingQuantileByOptions& options) const {
  return call("rolling_quantile_by", {by},
              {{"window_size", window_size},
               {"quantile", quantile},
               {"interpolation", options.interpolation},
               {"min_samples", options.min_samples},
               {"closed", name_of(options.closed)}});
}
Expr Expr::rolling_rank_by(const IntoExpr& by, const std::string& window_size,
                           const RollingRankByOptions& options) const {
  return call("rolling_rank_by", {by},
              {{"window_size", window_size},
               {"method", options.method},
               {"seed", options.seed},
               {"min_samples", options.min_samples},
               {"closed", name_of(options.closed)}});
}

Expr Expr::cumulative_eval(const Expr& expr, int64_t min_samples) const {
  const ExprPtr call = make_list_call("cumulative_eval", node(), expr.node());
  Options options = call->options;
  options.set("min_samples", min_samples);
  return Expr(make_expr(call->name, call->arguments, options));
}

Expr Expr::rolling(const IntoExpr& index_column, const std::string& period,
                   const RollingWindowOptions& options) const {
  return Expr(make_rolling(node_, index_column.node(),
                           {{"window_size", period},
                            {"offset", options.offset},
                            {"closed", name_of(options.closed)},
                            {"min_samples", 0}}));
}

}  // namespace frazil
