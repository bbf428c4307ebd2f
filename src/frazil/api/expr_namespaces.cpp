#include "frazil/api/expr_namespaces.h"

#include "frazil/syntax/rewriting.h"
#include "frazil/syntax/selector.h"

namespace frazil {

Expr StringExpr::contains(const Expr& pattern, ContainsOptions options) const {
  return self().call("str.contains", {pattern},
                     {{"literal", options.literal}, {"strict", options.strict}});
}
Expr StringExpr::starts_with(const Expr& prefix) const {
  return self().call("str.starts_with", {prefix});
}
Expr StringExpr::ends_with(const Expr& suffix) const {
  return self().call("str.ends_with", {suffix});
}
Expr StringExpr::slice(const Expr& offset, const Expr& length) const {
  return self().call("str.slice", {offset, length});
}
Expr StringExpr::head(const Expr& count) const { return self().call("str.head", {count}); }
Expr StringExpr::tail(const Expr& count) const { return self().call("str.tail", {count}); }
Expr StringExpr::len_bytes() const { return self().call("str.len_bytes"); }
Expr StringExpr::len_chars() const { return self().call("str.len_chars"); }
Expr StringExpr::to_uppercase() const { return self().call("str.to_uppercase"); }
Expr StringExpr::to_lowercase() const { return self().call("str.to_lowercase"); }
Expr StringExpr::strip_chars(const Expr& characters) const {
  return self().call("str.strip_chars", {characters});
}
Expr StringExpr::strip_chars_start(const Expr& characters) const {
  return self().call("str.strip_chars_start", {characters});
}
Expr StringExpr::strip_chars_end(const Expr& characters) const {
  return self().call("str.strip_chars_end", {characters});
}
Expr StringExpr::strip_prefix(const Expr& prefix) const {
  return self().call("str.strip_prefix", {prefix});
}
Expr StringExpr::strip_suffix(const Expr& suffix) const {
  return self().call("str.strip_suffix", {suffix});
}

Expr DateTimeExpr::year() const { return self().call("dt.year"); }
Expr DateTimeExpr::quarter() const { return self().call("dt.quarter"); }
Expr DateTimeExpr::month() const { return self().call("dt.month"); }
Expr DateTimeExpr::day() const { return self().call("dt.day"); }
Expr DateTimeExpr::ordinal_day() const { return self().call("dt.ordinal_day"); }
Expr DateTimeExpr::weekday() const { return self().call("dt.weekday"); }
Expr DateTimeExpr::hour() const { return self().call("dt.hour"); }
Expr DateTimeExpr::minute() const { return self().call("dt.minute"); }
Expr DateTimeExpr::second(bool fractional) const {
  return self().call("dt.second", {}, {{"fractional", fractional}});
}
Expr DateTimeExpr::millisecond() const { return self().call("dt.millisecond"); }
Expr DateTimeExpr::microsecond() const { return self().call("dt.microsecond"); }
Expr DateTimeExpr::nanosecond() const { return self().call("dt.nanosecond"); }
Expr DateTimeExpr::date() const { return self().call("dt.date"); }
Expr DateTimeExpr::time() const { return self().call("dt.time"); }

Expr StructExpr::field(std::string name) const {
  return Expr(make_fields(self().node(), make_columns({std::move(name)})));
}

Expr NameExpr::keep() const { return self().call("alias", {}, {{"keep", true}}); }
Expr NameExpr::prefix(std::string prefix) const {
  return self().call("alias", {}, {{"prefix", std::move(prefix)}});
}
Expr NameExpr::suffix(std::string suffix) const {
  return self().call("alias", {}, {{"suffix", std::move(suffix)}});
}

}  // namespace frazil
