// Expr's methods for lists, arrays, maps, structs and names.
#include "frazil/api/functions.h"
#include "frazil/syntax/rewriting.h"

namespace frazil {

Expr SequenceExpr::len() const { return self().call(space_ + "len"); }
Expr SequenceExpr::get(const IntoExpr& index, bool null_on_oob) const {
  return self().call(space_ + "get", {index}, {{"null_on_oob", null_on_oob}});
}
Expr SequenceExpr::first() const { return self().call(space_ + "first"); }
Expr SequenceExpr::last() const { return self().call(space_ + "last"); }
Expr SequenceExpr::sum() const { return self().call(space_ + "sum"); }
Expr SequenceExpr::mean() const { return self().call(space_ + "mean"); }
Expr SequenceExpr::median() const { return self().call(space_ + "median"); }
Expr SequenceExpr::min() const { return self().call(space_ + "min"); }
Expr SequenceExpr::max() const { return self().call(space_ + "max"); }
Expr SequenceExpr::std(int64_t ddof) const {
  return self().call(space_ + "std", {}, {{"ddof", ddof}});
}
Expr SequenceExpr::var(int64_t ddof) const {
  return self().call(space_ + "var", {}, {{"ddof", ddof}});
}
Expr SequenceExpr::arg_min() const { return self().call(space_ + "arg_min"); }
Expr SequenceExpr::arg_max() const { return self().call(space_ + "arg_max"); }
Expr SequenceExpr::any(bool ignore_nulls) const {
  return self().call(space_ + "any", {}, {{"ignore_nulls", ignore_nulls}});
}
Expr SequenceExpr::all(bool ignore_nulls) const {
  return self().call(space_ + "all", {}, {{"ignore_nulls", ignore_nulls}});
}
Expr SequenceExpr::n_unique() const { return self().call(space_ + "n_unique"); }
Expr SequenceExpr::unique(bool maintain_order) const {
  return self().call(space_ + "unique", {}, {{"maintain_order", maintain_order}});
}
Expr SequenceExpr::contains(const Expr& item, bool nulls_equal) const {
  return self().call(space_ + "contains", {item}, {{"nulls_equal", nulls_equal}});
}
Expr SequenceExpr::count_matches(const Expr& element) const {
  return self().call(space_ + "count_matches", {element});
}
Expr SequenceExpr::join(const Expr& separator, bool ignore_nulls) const {
  return self().call(space_ + "join", {separator}, {{"ignore_nulls", ignore_nulls}});
}
Expr SequenceExpr::sort(const OrderOptions& options) const {
  return self().call(space_ + "sort", {},
                     {{"descending", options.descending}, {"nulls_last", options.nulls_last}});
}
Expr SequenceExpr::reverse() const { return self().call(space_ + "reverse"); }
Expr SequenceExpr::shift(const IntoExpr& n) const {
  return self().call(space_ + "shift", {n, std::nullopt});
}
Expr SequenceExpr::explode(const ExplodeOptions& options) const {
  return self().call(
      space_ + "explode", {},
      {{"empty_as_null", options.empty_as_null}, {"keep_nulls", options.keep_nulls}});
}

Expr ListExpr::slice(const IntoExpr& offset, const IntoExpr& length) const {
  return self().call("list.slice", {offset, length});
}
Expr ListExpr::head(const IntoExpr& n) const { return self().call("list.head", {n}); }
Expr ListExpr::tail(const IntoExpr& n) const { return self().call("list.tail", {n}); }
Expr ListExpr::gather(const IntoExpr& indices, bool null_on_oob) const {
  return self().call("list.gather", {indices}, {{"null_on_oob", null_on_oob}});
}
Expr ListExpr::gather_every(const IntoExpr& n, const IntoExpr& offset) const {
  return self().call("list.gather_every", {n, offset});
}
Expr ListExpr::item(bool allow_empty) const {
  return self().call("list.item", {}, {{"allow_empty", allow_empty}});
}
Expr ListExpr::drop_nulls() const { return self().call("list.drop_nulls"); }
Expr ListExpr::diff(const IntoExpr& n, const std::string& null_behavior) const {
  return self().call("list.diff", {n}, {{"null_behavior", null_behavior}});
}
Expr ListExpr::set_union(const Expr& other) const { return self().call("list.set_union", {other}); }
Expr ListExpr::set_intersection(const Expr& other) const {
  return self().call("list.set_intersection", {other});
}
Expr ListExpr::set_difference(const Expr& other) const {
  return self().call("list.set_difference", {other});
}
Expr ListExpr::set_symmetric_difference(const Expr& other) const {
  return self().call("list.set_symmetric_difference", {other});
}
Expr ListExpr::to_array(int64_t width) const {
  return self().call("list.to_array", {}, {{"width", width}});
}
Expr ListExpr::to_struct(const std::vector<std::string>& fields) const {
  return self().call("list.to_struct", {}, {{"fields", fields}});
}
Expr ListExpr::to_map() const { return self().call("list.to_map"); }

Expr ArrayExpr::slice(const IntoExpr& offset, const IntoExpr& length, bool as_array) const {
  return self().call("arr.slice", {offset, length}, {{"as_array", as_array}});
}
Expr ArrayExpr::head(const IntoExpr& n, bool as_array) const {
  return self().call("arr.head", {n}, {{"as_array", as_array}});
}
Expr ArrayExpr::tail(const IntoExpr& n, bool as_array) const {
  return self().call("arr.tail", {n}, {{"as_array", as_array}});
}
Expr ArrayExpr::dot(const Expr& other) const { return self().call("arr.dot", {other}); }
Expr ArrayExpr::to_list() const { return self().call("arr.to_list"); }
Expr ArrayExpr::to_struct(const std::optional<std::vector<std::string>>& fields) const {
  return self().call("arr.to_struct", {}, {{"fields", fields}});
}

Expr MapExpr::len() const { return self().call("map.len"); }
Expr MapExpr::keys() const { return self().call("map.keys"); }
Expr MapExpr::values() const { return self().call("map.values"); }
Expr MapExpr::entries() const { return self().call("map.entries"); }
Expr MapExpr::get(const Expr& key) const { return self().call("map.get", {key}); }
Expr MapExpr::contains_key(const Expr& key) const { return self().call("map.contains_key", {key}); }

Expr StructExpr::rename_fields(const std::vector<std::string>& names) const {
  return self().call("struct.rename_fields", {}, {{"names", names}});
}
Expr StructExpr::drop(const std::vector<std::string>& names, bool strict) const {
  return self().call("struct.drop", {}, {{"names", names}, {"strict", strict}});
}
Expr StructExpr::json_encode() const { return self().call("struct.json_encode"); }

Expr NameExpr::to_lowercase() const { return self().call("name.to_lowercase"); }
Expr NameExpr::to_uppercase() const { return self().call("name.to_uppercase"); }
Expr NameExpr::strip_prefix(const std::string& prefix) const {
  return self().call("name.strip_prefix", {}, {{"prefix", prefix}});
}
Expr NameExpr::strip_suffix(const std::string& suffix) const {
  return self().call("name.strip_suffix", {}, {{"suffix", suffix}});
}
Expr NameExpr::replace(const std::string& pattern, const std::string& value, bool literal) const {
  return self().call("name.replace", {},
                     {{"pattern", pattern}, {"value", value}, {"literal", literal}});
}
Expr NameExpr::prefix_fields(const std::string& prefix) const {
  return self().call("name.prefix_fields", {}, {{"prefix", prefix}});
}
Expr NameExpr::suffix_fields(const std::string& suffix) const {
  return self().call("name.suffix_fields", {}, {{"suffix", suffix}});
}

Expr SequenceExpr::eval(const Expr& expr) const {
  return Expr(make_list_call(space_ + "eval", self().node(), expr.node()));
}
Expr SequenceExpr::agg(const Expr& expr) const {
  return Expr(make_list_call("list.agg", self().node(), expr.node()));
}
Expr ListExpr::filter(const Expr& predicate) const { return eval(element().filter(predicate)); }
Expr ListExpr::concat(const IntoExpr& other) const { return concat_list({self(), other}); }

Expr StructExpr::unnest() const { return field("*"); }
Expr StructExpr::with_fields(const std::vector<IntoExpr>& fields) const {
  return Expr(make_struct_call("struct.with_fields", self().node(), nodes_of(fields)));
}
Expr StructExpr::eval(const std::vector<IntoExpr>& fields) const {
  return Expr(make_struct_call("struct.eval", self().node(), nodes_of(fields)));
}

}  // namespace frazil
