#include "frazil/api/selectors.h"

#include "frazil/text/regex_syntax.h"

namespace frazil::cs {
namespace {

Selector of_kind(const char* kind, Options options = {}, std::vector<ExprPtr> arguments = {}) {
  options.set("kind", kind);
  return Selector(make_expr("selector", std::move(arguments), std::move(options)));
}

Selector of_types(TypeId first, TypeId last, Options parameters = {}) {
  std::vector<int> ids;
  for (auto id = static_cast<int>(first); id <= static_cast<int>(last); ++id) ids.push_back(id);
  parameters.set("type_ids", ids);
  return of_kind("dtypes", std::move(parameters));
}

Selector of_type(TypeId id, Options parameters = {}) {
  return of_types(id, id, std::move(parameters));
}

Selector made_of(const std::string& characters, bool ignore_spaces) {
  return matches("^[" + characters + (ignore_spaces ? " " : "") + "]+$");
}

Option unless_empty(const std::vector<std::string>& choices) {
  return choices.empty() ? Option() : Option(choices);
}

}  // namespace

Selector operator|(const Selector& left, const Selector& right) {
  return of_kind("union", {}, {left.node(), right.node()});
}
Selector operator&(const Selector& left, const Selector& right) {
  return of_kind("intersection", {}, {left.node(), right.node()});
}
Selector operator-(const Selector& left, const Selector& right) {
  return of_kind("difference", {}, {left.node(), right.node()});
}
Selector operator^(const Selector& left, const Selector& right) {
  return (left | right) - (left & right);
}
Selector operator~(const Selector& selector) { return all() - selector; }

Selector all() { return of_kind("all"); }
Selector empty() { return by_name({}); }
Selector first(bool strict) { return by_index({0}, strict); }
Selector last(bool strict) { return by_index({-1}, strict); }
Selector by_index(const std::vector<int64_t>& indices, bool require_all) {
  return of_kind("indices", {{"indices", indices}, {"strict", require_all}});
}
Selector by_name(const std::vector<std::string>& names, bool require_all) {
  return of_kind("names", {{"names", names}, {"strict", require_all}, {"exact", true}});
}

Selector matches(const std::string& pattern) {
  return of_kind("names", {{"names", std::vector{"^(?s:.*)(?:" + pattern + ")(?s:.*)$"}}});
}
Selector starts_with(const std::string& prefix) { return matches("^" + escape_pattern(prefix)); }
Selector ends_with(const std::string& suffix) { return matches(escape_pattern(suffix) + "$"); }
Selector contains(const std::string& text) { return matches(escape_pattern(text)); }
Selector alpha(bool ascii_only, bool ignore_spaces) {
  return made_of(ascii_only ? "a-zA-Z" : R"(\pL)", ignore_spaces);
}
Selector alphanumeric(bool ascii_only, bool ignore_spaces) {
  return made_of(ascii_only ? "a-zA-Z0-9" : R"(\pL\d)", ignore_spaces);
}
Selector digit(bool ascii_only) { return made_of(ascii_only ? "0-9" : R"(\d)", false); }

Selector by_dtype(const std::vector<DataType>& dtypes) {
  return of_kind("dtypes", {{"dtypes", dtypes}});
}
Selector numeric() { return of_types(TypeId::Int8, TypeId::Decimal); }
Selector integer() { return of_types(TypeId::Int8, TypeId::UInt128); }
Selector signed_integer() { return of_types(TypeId::Int8, TypeId::Int128); }
Selector unsigned_integer() { return of_types(TypeId::UInt8, TypeId::UInt128); }
Selector decimal() { return of_type(TypeId::Decimal); }
Selector boolean() { return of_type(TypeId::Boolean); }
Selector string(bool include_categorical) {
  const Selector strings = of_type(TypeId::String);
  return include_categorical ? strings | categorical() : strings;
}
Selector binary() { return of_type(TypeId::Binary); }
Selector categorical() { return of_type(TypeId::Categorical); }
Selector temporal() { return of_types(TypeId::Date, TypeId::Duration); }
Selector date() { return of_type(TypeId::Date); }
Selector time() { return of_type(TypeId::Time); }
Selector datetime(const std::vector<std::string>& time_units,
                  const std::vector<std::string>& time_zones) {
  return of_type(TypeId::Datetime, {{"time_units", unless_empty(time_units)},
                                    {"time_zones", unless_empty(time_zones)}});
}
Selector duration(const std::vector<std::string>& time_units) {
  return of_type(TypeId::Duration, {{"time_units", unless_empty(time_units)}});
}
Selector nested() { return of_types(TypeId::List, TypeId::Map); }
Selector list(const Selector& inner) { return of_type(TypeId::List, {{"inner", inner.node()}}); }
Selector array(const Selector& inner, std::optional<size_t> width) {
  return of_type(TypeId::Array, {{"inner", inner.node()}, {"width", width}});
}
Selector map() { return of_type(TypeId::Map); }

// NOLINTBEGIN(readability-identifier-naming)
Selector float_() { return of_types(TypeId::Float16, TypeId::Float64); }
Selector enum_() { return of_type(TypeId::Enum); }
Selector struct_() { return of_type(TypeId::Struct); }
// NOLINTEND(readability-identifier-naming)

}  // namespace frazil::cs
