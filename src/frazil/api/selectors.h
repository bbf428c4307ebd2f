// Expressions that pick columns by name, position or type, as Python's `selectors` module has them:
// `frame.select(cs::numeric() - cs::by_name({"id"}))`.
#pragma once

#include "frazil/api/expr.h"

namespace frazil::cs {

// Between two selectors, `|`, `&`, `-`, `^` and `~` work on sets of columns.
class Selector : public Expr {
 public:
  explicit Selector(ExprPtr node) : Expr(std::move(node)) {}

  // A plain expression, whose operators work on values.
  Expr as_expr() const { return Expr(node()); }
};

Selector operator|(const Selector& left, const Selector& right);
Selector operator&(const Selector& left, const Selector& right);
Selector operator-(const Selector& left, const Selector& right);
Selector operator^(const Selector& left, const Selector& right);
Selector operator~(const Selector& selector);

Selector all();
Selector empty();
Selector first(bool strict = true);
Selector last(bool strict = true);
Selector by_index(const std::vector<int64_t>& indices, bool require_all = true);
Selector by_name(const std::vector<std::string>& names, bool require_all = true);

// The columns in whose names a regular expression matches.
Selector matches(const std::string& pattern);
Selector starts_with(const std::string& prefix);
Selector ends_with(const std::string& suffix);
Selector contains(const std::string& text);
Selector alpha(bool ascii_only = false, bool ignore_spaces = false);
Selector alphanumeric(bool ascii_only = false, bool ignore_spaces = false);
Selector digit(bool ascii_only = false);

Selector by_dtype(const std::vector<DataType>& dtypes);
Selector numeric();
Selector integer();
Selector signed_integer();
Selector unsigned_integer();
Selector decimal();
Selector boolean();
Selector string(bool include_categorical = false);
Selector binary();
Selector categorical();
Selector temporal();
Selector date();
Selector time();
// Empty lists allow anything. Among zones, "" is none and "*" is any.
Selector datetime(const std::vector<std::string>& time_units = {},
                  const std::vector<std::string>& time_zones = {});
Selector duration(const std::vector<std::string>& time_units = {});
Selector nested();
Selector list(const Selector& inner = all());
Selector array(const Selector& inner = all(), std::optional<size_t> width = {});
Selector map();
// NOLINTBEGIN(readability-identifier-naming): keywords of C++
Selector float_();
Selector enum_();
Selector struct_();
// NOLINTEND(readability-identifier-naming)

}  // namespace frazil::cs
