// Expr's methods for strings, bytes and categories.
#include "frazil/api/expr_namespaces.h"
#include "frazil/base/error.h"

namespace frazil {
namespace {

Options finding(const FindManyOptions& options) {
  return {{"ascii_case_insensitive", options.ascii_case_insensitive},
          {"overlapping", options.overlapping},
          {"leftmost", options.leftmost}};
}

}  // namespace

Expr StringExpr::find(const Expr& pattern, const ContainsOptions& options) const {
  return self().call("str.find", {pattern},
                     {{"literal", options.literal}, {"strict", options.strict}});
}
Expr StringExpr::count_matches(const Expr& pattern, bool literal) const {
  return self().call("str.count_matches", {pattern}, {{"literal", literal}});
}
Expr StringExpr::extract(const Expr& pattern, int64_t group_index) const {
  return self().call("str.extract", {pattern}, {{"group_index", group_index}});
}
Expr StringExpr::extract_all(const Expr& pattern) const {
  return self().call("str.extract_all", {pattern});
}
Expr StringExpr::extract_groups(const Expr& pattern) const {
  return self().call("str.extract_groups", {pattern});
}
Expr StringExpr::replace(const Expr& pattern, const Expr& value,
                         const ReplaceOptions& options) const {
  return self().call("str.replace", {pattern, value},
                     {{"literal", options.literal}, {"n", options.n}});
}
Expr StringExpr::replace_all(const Expr& pattern, const Expr& value, bool literal) const {
  return self().call("str.replace_all", {pattern, value}, {{"literal", literal}});
}
Expr StringExpr::contains_any(const Expr& patterns, bool ascii_case_insensitive) const {
  return self().call("str.contains_any", {patterns},
                     {{"ascii_case_insensitive", ascii_case_insensitive}});
}
Expr StringExpr::extract_many(const Expr& patterns, const FindManyOptions& options) const {
  return self().call("str.extract_many", {patterns}, finding(options));
}
Expr StringExpr::find_many(const Expr& patterns, const FindManyOptions& options) const {
  return self().call("str.find_many", {patterns}, finding(options));
}
Expr StringExpr::split(const Expr& by, const SplitOptions& options) const {
  return self().call(
      "str.split", {by},
      {{"inclusive", options.inclusive}, {"literal", options.literal}, {"strict", options.strict}});
}
Expr StringExpr::split_exact(const Expr& by, int64_t n, bool inclusive) const {
  return self().call("str.split_exact", {by}, {{"n", n}, {"inclusive", inclusive}});
}
Expr StringExpr::splitn(const Expr& by, int64_t n) const {
  return self().call("str.splitn", {by}, {{"n", n}});
}
Expr StringExpr::join(const Expr& delimiter, bool ignore_nulls) const {
  return self().call("str.join", {delimiter}, {{"ignore_nulls", ignore_nulls}});
}
Expr StringExpr::pad_start(const IntoExpr& length, const std::string& fill_char) const {
  return self().call("str.pad_start", {length}, {{"fill_char", fill_char}});
}
Expr StringExpr::pad_end(const IntoExpr& length, const std::string& fill_char) const {
  return self().call("str.pad_end", {length}, {{"fill_char", fill_char}});
}
Expr StringExpr::zfill(const IntoExpr& length) const { return self().call("str.zfill", {length}); }
Expr StringExpr::to_titlecase() const { return self().call("str.to_titlecase"); }
Expr StringExpr::normalize(const std::string& form) const {
  return self().call("str.normalize", {}, {{"form", form}});
}
Expr StringExpr::reverse() const { return self().call("str.reverse"); }
Expr StringExpr::escape_regex() const { return self().call("str.escape_regex"); }
Expr StringExpr::from_code_point() const { return self().call("str.from_code_point"); }
Expr StringExpr::encode(const std::string& encoding) const {
  return self().call("str.encode", {}, {{"encoding", encoding}});
}
Expr StringExpr::decode(const std::string& encoding, bool strict) const {
  return self().call("str.decode", {}, {{"encoding", encoding}, {"strict", strict}});
}
Expr StringExpr::to_integer(const ToIntegerOptions& options) const {
  return self().call("str.to_integer", {options.base},
                     {{"dtype", options.dtype}, {"strict", options.strict}});
}
Expr StringExpr::to_decimal(int64_t scale) const {
  return self().call("str.to_decimal", {}, {{"scale", scale}});
}
Expr StringExpr::to_date(const std::optional<std::string>& format,
                         const ToDateOptions& options) const {
  return self().call("str.to_date", {"raise"},
                     {{"format", format}, {"strict", options.strict}, {"exact", options.exact}});
}
Expr StringExpr::to_datetime(const std::optional<std::string>& format,
                             const ToDatetimeOptions& options) const {
  return self().call("str.to_datetime", {options.ambiguous},
                     {{"format", format},
                      {"time_unit", name_of(options.time_unit)},
                      {"time_zone", options.time_zone},
                      {"strict", options.strict},
                      {"exact", options.exact}});
}
Expr StringExpr::to_time(const std::optional<std::string>& format, bool strict) const {
  return self().call("str.to_time", {"raise"}, {{"format", format}, {"strict", strict}});
}
Expr StringExpr::strptime(const DataType& dtype, const std::optional<std::string>& format,
                          const ToDateOptions& options) const {
  if (dtype == Date) return to_date(format, options);
  if (dtype == Time) return to_time(format, options.strict);
  if (dtype.id() != TypeId::Datetime) throw ArgumentError("`dtype` must be Date, Datetime or Time");
  const auto zone = dtype.time_zone().empty() ? std::nullopt : std::optional(dtype.time_zone());
  return to_datetime(format, {dtype.time_unit(), zone, options.strict, options.exact});
}
Expr StringExpr::json_decode(const DataType& dtype, bool strict) const {
  return self().call("str.json_decode", {}, {{"dtype", dtype}, {"strict", strict}});
}
Expr StringExpr::json_path_match(const Expr& json_path) const {
  return self().call("str.json_path_match", {json_path});
}
Expr StringExpr::json_path_match_all(const Expr& json_path) const {
  return self().call("str.json_path_match_all", {json_path});
}
Expr StringExpr::json_keys() const { return self().call("str.json_keys"); }
Expr StringExpr::levenshtein(const Expr& other) const {
  return self().call("str.levenshtein", {other});
}
Expr StringExpr::jaro_winkler(const Expr& other) const {
  return self().call("str.jaro_winkler", {other});
}
Expr StringExpr::md5() const { return self().call("str.md5"); }
Expr StringExpr::sha256() const { return self().call("str.sha256"); }
Expr StringExpr::stable_hash(int64_t seed) const {
  return self().call("str.stable_hash", {}, {{"seed", seed}});
}

Expr CategoricalExpr::len_bytes() const { return self().call("cat.len_bytes"); }
Expr CategoricalExpr::len_chars() const { return self().call("cat.len_chars"); }
Expr CategoricalExpr::starts_with(const Expr& prefix) const {
  return self().call("cat.starts_with", {prefix});
}
Expr CategoricalExpr::ends_with(const Expr& suffix) const {
  return self().call("cat.ends_with", {suffix});
}
Expr CategoricalExpr::slice(const Expr& offset, const Expr& length) const {
  return self().call("cat.slice", {offset, length});
}
Expr CategoricalExpr::physical() const { return self().call("cat.physical"); }
Expr CategoricalExpr::to(const DataType& dtype, bool strict) const {
  return self().call("cat.to", {}, {{"dtype", dtype}, {"strict", strict}});
}

Expr BinaryExpr::size() const { return self().call("bin.size"); }
Expr BinaryExpr::md5() const { return self().call("bin.md5"); }
Expr BinaryExpr::sha256() const { return self().call("bin.sha256"); }
Expr BinaryExpr::stable_hash(int64_t seed) const {
  return self().call("bin.stable_hash", {}, {{"seed", seed}});
}
Expr BinaryExpr::contains(const Expr& literal) const {
  return self().call("bin.contains", {literal});
}
Expr BinaryExpr::starts_with(const Expr& prefix) const {
  return self().call("bin.starts_with", {prefix});
}
Expr BinaryExpr::ends_with(const Expr& suffix) const {
  return self().call("bin.ends_with", {suffix});
}
Expr BinaryExpr::find(const Expr& literal) const { return self().call("bin.find", {literal}); }
Expr BinaryExpr::find_many(const Expr& patterns, const FindManyOptions& options) const {
  return self().call("bin.find_many", {patterns}, finding(options));
}
Expr BinaryExpr::get(const IntoExpr& index, bool null_on_oob) const {
  return self().call("bin.get", {index}, {{"null_on_oob", null_on_oob}});
}
Expr BinaryExpr::slice(const IntoExpr& offset, const IntoExpr& length) const {
  return self().call("bin.slice", {offset, length});
}
Expr BinaryExpr::head(const IntoExpr& n) const { return self().call("bin.head", {n}); }
Expr BinaryExpr::tail(const IntoExpr& n) const { return self().call("bin.tail", {n}); }
Expr BinaryExpr::encode(const std::string& encoding) const {
  return self().call("bin.encode", {}, {{"encoding", encoding}});
}
Expr BinaryExpr::decode(const std::string& encoding, bool strict) const {
  return self().call("bin.decode", {}, {{"encoding", encoding}, {"strict", strict}});
}
Expr BinaryExpr::reinterpret(const DataType& dtype, const std::string& endianness) const {
  return self().call("bin.reinterpret", {}, {{"dtype", dtype}, {"endianness", endianness}});
}

Expr StringExpr::replace_many(const Expr& patterns, const Expr& replace_with,
                              const FindManyOptions& options) const {
  return self().call(
      "str.replace_many", {patterns, replace_with},
      {{"ascii_case_insensitive", options.ascii_case_insensitive}, {"leftmost", options.leftmost}});
}

}  // namespace frazil
