#include "frazil/api/expr.h"

#include <array>
#include <ostream>

#include "frazil/api/expr_namespaces.h"
#include "frazil/base/check.h"
#include "frazil/column/builder.h"
#include "frazil/display/terminal_text.h"
#include "frazil/function/cast.h"
#include "frazil/function/supertype.h"
#include "frazil/syntax/selector.h"

namespace frazil {
namespace {

constexpr std::array kClosedNames = {"both", "left", "right", "none"};
constexpr std::array kRoundModeNames = {"half_to_even", "half_away_from_zero", "to_zero"};
constexpr std::array kMappingStrategyNames = {"group_to_rows", "join", "explode"};

}  // namespace

const char* name_of(Closed closed) { return kClosedNames.at(static_cast<size_t>(closed)); }

Option name_of(std::optional<TimeUnit> unit) {
  return unit ? Option(std::array{"ms", "us", "ns"}.at(static_cast<size_t>(*unit))) : Option();
}

Expr list_of(const std::vector<Scalar>& values) {
  DataType type;
  for (const Scalar& value : values) {
    const auto common = supertype(type, value.type());
    if (!common) {
      fail<SchemaError>("a list cannot hold both {} and {}", type.to_string(),
                        value.type().to_string());
    }
    type = *common;
  }
  ColumnBuilder list(List(type), 1);
  for (const Scalar& value : values) {
    list.elements().append_column(cast_column(value.column(), type));
  }
  list.close_nested();
  return Scalar::at(list.finish(), 0);
}

ExprPtr Expr::untyped(const Scalar& number) {
  if (number.type() == Float32) return make_literal(number);
  if (number.type().is_integer()) {
    for (const DataType& type : {Int32, Int64, UInt64}) {
      const Scalar narrow = Scalar::at(cast_column(number.column(), type, /*strict=*/false), 0);
      if (!narrow.is_null()) return make_literal(narrow, /*untyped=*/true);
    }
  }
  return make_literal(number, /*untyped=*/true);
}

Expr Expr::call(std::string name, const std::vector<Expr>& arguments, Options options) const {
  std::vector<ExprPtr> nodes = {node_};
  for (const Expr& argument : arguments) nodes.push_back(argument.node());
  return Expr(make_expr(std::move(name), std::move(nodes), std::move(options)));
}

IntoExpr::IntoExpr(const std::string& name) : Expr(make_columns({name})) {}

std::vector<ExprPtr> nodes_of(const std::vector<IntoExpr>& expressions) {
  std::vector<ExprPtr> nodes;
  nodes.reserve(expressions.size());
  for (const Expr& expression : expressions) nodes.push_back(expression.node());
  return nodes;
}

ArrayExpr Expr::arr() const { return ArrayExpr(*this); }
BinaryExpr Expr::bin() const { return BinaryExpr(*this); }
CategoricalExpr Expr::cat() const { return CategoricalExpr(*this); }
ListExpr Expr::list() const { return ListExpr(*this); }
MapExpr Expr::map() const { return MapExpr(*this); }
DateTimeExpr Expr::dt() const { return DateTimeExpr(*this); }
NameExpr Expr::name() const { return NameExpr(*this); }
StringExpr Expr::str() const { return StringExpr(*this); }
StructExpr Expr::struct_() const { return StructExpr(*this); }

Expr Expr::alias(std::string name) const { return call("alias", {}, {{"name", std::move(name)}}); }
Expr Expr::exclude(const std::vector<std::string>& names) const {
  return call("selector", {Expr(make_columns(names))}, {{"kind", "difference"}});
}
Expr Expr::cast(DataType type, CastOptions options) const {
  return call("cast", {},
              {{"dtype", std::move(type)},
               {"strict", options.strict},
               {"wrap_numerical", options.wrap_numerical}});
}

Expr Expr::floordiv(const Expr& other) const { return call("floordiv", {other}); }
Expr Expr::pow(const Expr& exponent) const { return call("pow", {exponent}); }
Expr Expr::sqrt() const { return call("sqrt"); }
Expr Expr::abs() const { return call("abs"); }
Expr Expr::round(int decimals, RoundMode mode) const {
  return call("round", {},
              {{"decimals", decimals}, {"mode", kRoundModeNames.at(static_cast<size_t>(mode))}});
}
Expr Expr::floor() const { return call("floor"); }
Expr Expr::ceil() const { return call("ceil"); }

Expr Expr::eq_missing(const Expr& other) const { return call("eq_missing", {other}); }
Expr Expr::ne_missing(const Expr& other) const { return call("ne_missing", {other}); }
Expr Expr::is_between(const Expr& lower, const Expr& upper, Closed closed) const {
  return call("is_between", {lower, upper}, {{"closed", name_of(closed)}});
}
Expr Expr::is_in(const Expr& list, bool nulls_equal) const {
  return call("is_in", {list}, {{"nulls_equal", nulls_equal}});
}
Expr Expr::is_in(const std::vector<Scalar>& values, bool nulls_equal) const {
  return is_in(list_of(values), nulls_equal);
}
Expr Expr::is_in(std::initializer_list<Scalar> values, bool nulls_equal) const {
  return is_in(list_of(values), nulls_equal);
}
Expr Expr::is_null() const { return call("is_null"); }
Expr Expr::is_not_null() const { return call("is_not_null"); }
Expr Expr::is_nan() const { return call("is_nan"); }
Expr Expr::is_not_nan() const { return call("is_not_nan"); }
Expr Expr::is_finite() const { return call("is_finite"); }
Expr Expr::is_infinite() const { return call("is_infinite"); }
Expr Expr::fill_null(const Expr& value) const { return call("fill_null", {value}); }
Expr Expr::fill_nan(const Expr& value) const { return call("fill_nan", {value}); }

Expr Expr::len() const { return call("len"); }
Expr Expr::count() const { return call("count"); }
Expr Expr::null_count() const { return call("null_count"); }
Expr Expr::n_unique() const { return call("n_unique"); }
Expr Expr::sum() const { return call("sum"); }
Expr Expr::mean() const { return call("mean"); }
Expr Expr::median() const { return call("median"); }
Expr Expr::min() const { return call("min"); }
Expr Expr::max() const { return call("max"); }
Expr Expr::first(bool ignore_nulls) const {
  return call("first", {}, {{"ignore_nulls", ignore_nulls}});
}
Expr Expr::last(bool ignore_nulls) const {
  return call("last", {}, {{"ignore_nulls", ignore_nulls}});
}
Expr Expr::any(bool ignore_nulls) const {
  return call("any", {}, {{"ignore_nulls", ignore_nulls}});
}
Expr Expr::all(bool ignore_nulls) const {
  return call("all", {}, {{"ignore_nulls", ignore_nulls}});
}
Expr Expr::std(int ddof) const { return call("std", {}, {{"ddof", ddof}}); }
Expr Expr::var(int ddof) const { return call("var", {}, {{"ddof", ddof}}); }
Expr Expr::implode() const { return call("implode"); }

Expr Expr::unique(bool maintain_order) const {
  return call("unique", {}, {{"maintain_order", maintain_order}});
}
Expr Expr::filter(const Expr& predicate) const { return call("filter", {predicate}); }
Expr Expr::sort(OrderOptions options) const {
  return call("sort", {}, {{"descending", options.descending}, {"nulls_last", options.nulls_last}});
}
Expr Expr::reverse() const { return call("reverse"); }
Expr Expr::over(const std::vector<IntoExpr>& partition_by) const { return over(partition_by, {}); }
Expr Expr::over(const std::vector<IntoExpr>& partition_by, const OverOptions& options) const {
  std::vector<Expr> keys(partition_by.begin(), partition_by.end());
  keys.insert(keys.end(), options.order_by.begin(), options.order_by.end());
  const auto strategy = static_cast<size_t>(options.mapping_strategy);
  const auto flags = [](const KeyFlags& given) {
    return given.flags.size() == 1 ? Option(given.flags[0]) : Option(given.flags);
  };
  return call("over", keys,
              {{"order_by_count", options.order_by.size()},
               {"descending", flags(options.descending)},
               {"nulls_last", flags(options.nulls_last)},
               {"mapping_strategy", kMappingStrategyNames.at(strategy)}});
}

Expr operator+(const Expr& left, const Expr& right) { return left.call("add", {right}); }
Expr operator-(const Expr& left, const Expr& right) { return left.call("sub", {right}); }
Expr operator*(const Expr& left, const Expr& right) { return left.call("mul", {right}); }
Expr operator/(const Expr& left, const Expr& right) { return left.call("truediv", {right}); }
Expr operator%(const Expr& left, const Expr& right) { return left.call("mod", {right}); }
Expr operator==(const Expr& left, const Expr& right) { return left.call("eq", {right}); }
Expr operator!=(const Expr& left, const Expr& right) { return left.call("ne", {right}); }
Expr operator<(const Expr& left, const Expr& right) { return left.call("lt", {right}); }
Expr operator<=(const Expr& left, const Expr& right) { return left.call("le", {right}); }
Expr operator>(const Expr& left, const Expr& right) { return left.call("gt", {right}); }
Expr operator>=(const Expr& left, const Expr& right) { return left.call("ge", {right}); }
Expr operator&(const Expr& left, const Expr& right) { return left.call("and", {right}); }
Expr operator|(const Expr& left, const Expr& right) { return left.call("or", {right}); }
Expr operator^(const Expr& left, const Expr& right) { return left.call("xor", {right}); }
Expr operator&&(const Expr& left, const Expr& right) { return left & right; }
Expr operator||(const Expr& left, const Expr& right) { return left | right; }
Expr operator-(const Expr& value) { return value.call("neg"); }
Expr operator~(const Expr& value) { return value.call("not"); }
Expr operator!(const Expr& value) { return ~value; }

std::ostream& operator<<(std::ostream& stream, const Expr& expression) {
  return stream << escape_controls(to_string(expression.node()), Newlines::KeepWithTabs);
}

}  // namespace frazil
