// Expr's methods that work on each value.
#include "frazil/api/expr.h"
namespace frazil {

Expr Expr::sign() const { return call("sign"); }
Expr Expr::truncate(int64_t decimals) const {
  return call("truncate", {}, {{"decimals", decimals}});
}
Expr Expr::round_sig_figs(int64_t digits) const {
  return call("round_sig_figs", {}, {{"digits", digits}});
}
Expr Expr::clip(const Expr& lower_bound, const Expr& upper_bound) const {
  return call("clip", {lower_bound, upper_bound});
}
Expr Expr::truncdiv(const Expr& other) const { return call("truncdiv", {other}); }
Expr Expr::is_close(const IntoExpr& other, const IsCloseOptions& options) const {
  return call("is_close", {other},
              {{"abs_tol", options.abs_tol},
               {"rel_tol", options.rel_tol},
               {"nans_equal", options.nans_equal}});
}
Expr Expr::cbrt() const { return call("cbrt"); }
Expr Expr::exp() const { return call("exp"); }
Expr Expr::log(const Expr& base) const { return call("log", {base}); }
Expr Expr::log10() const { return call("log10"); }
Expr Expr::log1p() const { return call("log1p"); }
Expr Expr::x_log_y(const IntoExpr& y, const Expr& base) const { return call("x_log_y", {y, base}); }
Expr Expr::erf() const { return call("erf"); }
Expr Expr::erfc() const { return call("erfc"); }
Expr Expr::sin() const { return call("sin"); }
Expr Expr::cos() const { return call("cos"); }
Expr Expr::tan() const { return call("tan"); }
Expr Expr::cot() const { return call("cot"); }
Expr Expr::arcsin() const { return call("arcsin"); }
Expr Expr::arccos() const { return call("arccos"); }
Expr Expr::arctan() const { return call("arctan"); }
Expr Expr::sinh() const { return call("sinh"); }
Expr Expr::cosh() const { return call("cosh"); }
Expr Expr::tanh() const { return call("tanh"); }
Expr Expr::arcsinh() const { return call("arcsinh"); }
Expr Expr::arccosh() const { return call("arccosh"); }
Expr Expr::arctanh() const { return call("arctanh"); }
Expr Expr::degrees() const { return call("degrees"); }
Expr Expr::radians() const { return call("radians"); }
Expr Expr::bitwise_count_ones() const { return call("bitwise_count_ones"); }
Expr Expr::bitwise_count_zeros() const { return call("bitwise_count_zeros"); }
Expr Expr::bitwise_leading_ones() const { return call("bitwise_leading_ones"); }
Expr Expr::bitwise_leading_zeros() const { return call("bitwise_leading_zeros"); }
Expr Expr::bitwise_trailing_ones() const { return call("bitwise_trailing_ones"); }
Expr Expr::bitwise_trailing_zeros() const { return call("bitwise_trailing_zeros"); }

Expr Expr::to_physical() const { return call("to_physical"); }
Expr Expr::reinterpret(const ReinterpretOptions& options) const {
  return call("reinterpret", {}, {{"signed", options.signed_}, {"dtype", options.dtype}});
}
Expr Expr::hash(int64_t seed) const { return call("hash", {}, {{"seed", seed}}); }
Expr Expr::lower_bound() const { return call("lower_bound"); }
Expr Expr::upper_bound() const { return call("upper_bound"); }
Expr Expr::repeat_by(const IntoExpr& by) const { return call("repeat_by", {by}); }

Expr Expr::replace(const Expr& old, const Expr& replacement) const {
  return call("replace", {old, replacement});
}
Expr Expr::replace_strict(const Expr& old, const Expr& replacement) const {
  return replace_strict(old, replacement, {});
}
Expr Expr::replace_strict(const Expr& old, const Expr& replacement,
                          const ReplaceStrictOptions& options) const {
  std::vector<Expr> arguments = {old, replacement};
  if (options.default_) arguments.push_back(*options.default_);
  return call("replace_strict", arguments, {{"dtype", options.return_dtype}});
}

Expr Expr::cast_like(const Expr& other, CastOptions options) const {
  return call("cast_like", {other},
              {{"strict", options.strict}, {"wrap_numerical", options.wrap_numerical}});
}

}  // namespace frazil
