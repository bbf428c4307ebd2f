// Expr's aggregations.
#include "frazil/api/expr.h"

namespace frazil {

Expr Expr::has_nulls() const { return null_count() > 0; }
Expr Expr::is_empty(bool ignore_nulls) const { return (ignore_nulls ? count() : len()) == 0; }
Expr Expr::dot(const IntoExpr& other) const { return (*this * other).sum(); }
Expr Expr::approx_quantile(const IntoExpr& quantile) const {
  return call("approx_quantile", {quantile});
}
Expr Expr::product() const { return call("product"); }
Expr Expr::quantile(const IntoExpr& quantile, const std::string& interpolation) const {
  return call("quantile", {quantile}, {{"interpolation", interpolation}});
}
Expr Expr::approx_n_unique() const { return call("approx_n_unique"); }
Expr Expr::nan_min() const { return call("nan_min"); }
Expr Expr::nan_max() const { return call("nan_max"); }
Expr Expr::arg_min() const { return call("arg_min"); }
Expr Expr::arg_max() const { return call("arg_max"); }
Expr Expr::min_by(const IntoExpr& by) const { return call("min_by", {by}); }
Expr Expr::max_by(const IntoExpr& by) const { return call("max_by", {by}); }
Expr Expr::skew(bool bias) const { return call("skew", {}, {{"bias", bias}}); }
Expr Expr::kurtosis(const KurtosisOptions& options) const {
  return call("kurtosis", {}, {{"fisher", options.fisher}, {"bias", options.bias}});
}
Expr Expr::entropy(const EntropyOptions& options) const {
  return call("entropy", {}, {{"base", options.base}, {"normalize", options.normalize}});
}
Expr Expr::bitwise_and() const { return call("bitwise_and"); }
Expr Expr::bitwise_or() const { return call("bitwise_or"); }
Expr Expr::bitwise_xor() const { return call("bitwise_xor"); }
Expr Expr::item(bool allow_empty) const { return call("item", {}, {{"allow_empty", allow_empty}}); }
Expr Expr::get(const IntoExpr& index, bool null_on_oob) const {
  return call("get", {index}, {{"null_on_oob", null_on_oob}});
}
Expr Expr::index_of(const Expr& element) const { return call("index_of", {element}); }
Expr Expr::is_sorted(const SortednessOptions& options) const {
  return call("is_sorted", {},
              {{"descending", options.descending}, {"nulls_last", options.nulls_last}});
}

}  // namespace frazil
