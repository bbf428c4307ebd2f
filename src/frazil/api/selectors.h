// Expressions that pick columns by name, position or type, as Python's `selectors` module has them:
// `frame.select(cs::numeric() - cs::by_name({"id"}))`.
#pragma once

#include "frazil/api/expr.h"
#include "frazil/base/export.h"

namespace frazil::cs {

// Between two selectors, `|`, `&`, `-`, `^` and `~` work on sets of columns.
class FRAZIL_EXPORT Selector : public Expr {
 public:
  explicit Selector(ExprPtr node) : Expr(std::move(node)) {}

  // A plain expression, whose operators work on values.
  Expr as_expr() const { return Expr(node()); }
};

FRAZIL_EXPORT Selector operator|(const Selector& left, const Selector& right);
FRAZIL_EXPORT Selector operator&(const Selector& left, const Selector& right);
FRAZIL_EXPORT Selector operator-(const Selector& left, const Selector& right);
FRAZIL_EXPORT Selector operator^(const Selector& left, const Selector& right);
FRAZIL_EXPORT Selector operator~(const Selector& selector);

FRAZIL_EXPORT Selector all();
FRAZIL_EXPORT Selector empty();
FRAZIL_EXPORT Selector first(bool strict = true);
FRAZIL_EXPORT Selector last(bool strict = true);
FRAZIL_EXPORT Selector by_index(const std::vector<int64_t>& indices, bool require_all = true);
FRAZIL_EXPORT Selector by_name(const std::vector<std::string>& names, bool require_all = true);

// The columns in whose names a regular expression matches.
FRAZIL_EXPORT Selector matches(const std::string& pattern);
FRAZIL_EXPORT Selector starts_with(const std::string& prefix);
FRAZIL_EXPORT Selector ends_with(const std::string& suffix);
FRAZIL_EXPORT Selector contains(const std::string& text);
FRAZIL_EXPORT Selector alpha(bool ascii_only = false, bool ignore_spaces = false);
FRAZIL_EXPORT Selector alphanumeric(bool ascii_only = false, bool ignore_spaces = false);
FRAZIL_EXPORT Selector digit(bool ascii_only = false);

FRAZIL_EXPORT Selector by_dtype(const std::vector<DataType>& dtypes);
FRAZIL_EXPORT Selector numeric();
FRAZIL_EXPORT Selector integer();
FRAZIL_EXPORT Selector signed_integer();
FRAZIL_EXPORT Selector unsigned_integer();
FRAZIL_EXPORT Selector decimal();
FRAZIL_EXPORT Selector boolean();
FRAZIL_EXPORT Selector string(bool include_categorical = false);
FRAZIL_EXPORT Selector binary();
FRAZIL_EXPORT Selector categorical();
FRAZIL_EXPORT Selector temporal();
FRAZIL_EXPORT Selector date();
FRAZIL_EXPORT Selector time();
// Empty lists allow anything. Among zones, "" is none and "*" is any.
FRAZIL_EXPORT Selector datetime(const std::vector<std::string>& time_units = {},
                                const std::vector<std::string>& time_zones = {});
FRAZIL_EXPORT Selector duration(const std::vector<std::string>& time_units = {});
FRAZIL_EXPORT Selector nested();
FRAZIL_EXPORT Selector list(const Selector& inner = all());
FRAZIL_EXPORT Selector array(const Selector& inner = all(), std::optional<size_t> width = {});
FRAZIL_EXPORT Selector map();
// NOLINTBEGIN(readability-identifier-naming): keywords of C++
FRAZIL_EXPORT Selector float_();
FRAZIL_EXPORT Selector enum_();
FRAZIL_EXPORT Selector struct_();
// NOLINTEND(readability-identifier-naming)

}  // namespace frazil::cs
