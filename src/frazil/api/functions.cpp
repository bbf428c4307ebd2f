#include "frazil/api/functions.h"

#include "frazil/function/cast.h"
#include "frazil/syntax/selector.h"

namespace frazil {
namespace {

Expr call(std::string name, const std::vector<IntoExpr>& arguments, Options options = {}) {
  return Expr(make_expr(std::move(name), nodes_of(arguments), std::move(options)));
}

// The arguments of a "when", with `last` in place of its `otherwise`.
std::vector<ExprPtr> ending_in(const Expr& chain, const Expr& last) {
  std::vector<ExprPtr> arguments = chain.node()->arguments;
  arguments.back() = last.node();
  return arguments;
}

}  // namespace

Expr col(const std::string& name) { return Expr(make_columns({name})); }
Expr col(const std::vector<std::string>& names) { return Expr(make_columns(names)); }
Expr col(std::initializer_list<std::string> names) { return Expr(make_columns(names)); }
Expr col(const DataType& type) {
  return call("selector", {}, {{"kind", "dtypes"}, {"dtypes", type}});
}
Expr all() { return call("selector", {}, {{"kind", "all"}}); }
Expr exclude(const std::vector<std::string>& names) { return all().exclude(names); }
Expr nth(int64_t index) { return call("selector", {}, {{"kind", "indices"}, {"indices", index}}); }

Expr lit(const Scalar& value, const DataType& type) {
  return Scalar::at(cast_column(value.column(), type), 0);
}

Expr len() { return call("len", {}); }

When when(const IntoExpr& condition) { return When({condition.node()}); }

Then When::then(const IntoExpr& value) const {
  std::vector<ExprPtr> arguments = arguments_;
  arguments.push_back(value.node());
  arguments.push_back(make_literal(Scalar()));
  return Then(make_expr("when", std::move(arguments)));
}

When Then::when(const IntoExpr& condition) const { return When(ending_in(*this, condition)); }

Expr Then::otherwise(const IntoExpr& value) const {
  return Expr(make_expr("when", ending_in(*this, value)));
}

Expr coalesce(const std::vector<IntoExpr>& values) { return call("coalesce", values); }
Expr all_horizontal(const std::vector<IntoExpr>& values) { return call("all_horizontal", values); }
Expr any_horizontal(const std::vector<IntoExpr>& values) { return call("any_horizontal", values); }
Expr sum_horizontal(const std::vector<IntoExpr>& values, bool ignore_nulls) {
  return call("sum_horizontal", values, {{"ignore_nulls", ignore_nulls}});
}
// NOLINTNEXTLINE(readability-identifier-naming)
Expr struct_(const std::vector<IntoExpr>& fields) { return call("struct", fields); }

Expr date(const IntoExpr& year, const IntoExpr& month, const IntoExpr& day) {
  return call("date", {year, month, day});
}

Expr datetime(const IntoExpr& year, const IntoExpr& month, const IntoExpr& day,
              const DatetimeOptions& options) {
  return call("datetime",
              {year, month, day, options.hour, options.minute, options.second, options.microsecond,
               options.ambiguous},
              {{"dtype", Datetime(options.time_unit, options.time_zone)}});
}

Expr duration(const DurationParts& parts) {
  return call("duration",
              {parts.weeks, parts.days, parts.hours, parts.minutes, parts.seconds,
               parts.milliseconds, parts.microseconds, parts.nanoseconds},
              {{"dtype", Duration(parts.time_unit)}});
}

}  // namespace frazil
