// The methods behind `.str()`, `.dt()`, `.list()` and the other accessors.
#pragma once

#include "frazil/api/expr.h"
#include "frazil/base/export.h"

namespace frazil {

class ExprNamespace {
 public:
  explicit ExprNamespace(Expr self) : self_(std::move(self)) {}

 protected:
  const Expr& self() const { return self_; }

 private:
  Expr self_;
};

struct ContainsOptions {
  bool literal = false;
  bool strict = true;  // Whether an invalid pattern is an error, or gives null.
};

class FRAZIL_EXPORT StringExpr : public ExprNamespace {
 public:
  using ExprNamespace::ExprNamespace;

  Expr contains(const Expr& pattern, ContainsOptions options = {}) const;
  Expr starts_with(const Expr& prefix) const;
  Expr ends_with(const Expr& suffix) const;
  Expr slice(const Expr& offset, const Expr& length = std::nullopt) const;
  Expr head(const Expr& count) const;
  Expr tail(const Expr& count) const;
  Expr len_bytes() const;
  Expr len_chars() const;
  Expr to_uppercase() const;
  Expr to_lowercase() const;
  // Without `characters`, these strip white space.
  Expr strip_chars(const Expr& characters = std::nullopt) const;
  Expr strip_chars_start(const Expr& characters = std::nullopt) const;
  Expr strip_chars_end(const Expr& characters = std::nullopt) const;
  Expr strip_prefix(const Expr& prefix) const;
  Expr strip_suffix(const Expr& suffix) const;

  Expr find(const Expr& pattern, const ContainsOptions& options = {}) const;
  Expr count_matches(const Expr& pattern, bool literal = false) const;
  Expr extract(const Expr& pattern, int64_t group_index = 1) const;
  Expr extract_all(const Expr& pattern) const;
  Expr extract_groups(const Expr& pattern) const;
  Expr replace(const Expr& pattern, const Expr& value, const ReplaceOptions& options = {}) const;
  Expr replace_all(const Expr& pattern, const Expr& value, bool literal = false) const;
  Expr contains_any(const Expr& patterns, bool ascii_case_insensitive = false) const;
  Expr extract_many(const Expr& patterns, const FindManyOptions& options = {}) const;
  Expr find_many(const Expr& patterns, const FindManyOptions& options = {}) const;
  Expr split(const Expr& by, const SplitOptions& options = {}) const;
  Expr split_exact(const Expr& by, int64_t n, bool inclusive = false) const;
  Expr splitn(const Expr& by, int64_t n) const;
  Expr join(const Expr& delimiter = "", bool ignore_nulls = true) const;
  Expr pad_start(const IntoExpr& length, const std::string& fill_char = " ") const;
  Expr pad_end(const IntoExpr& length, const std::string& fill_char = " ") const;
  Expr zfill(const IntoExpr& length) const;
  Expr to_titlecase() const;
  Expr normalize(const std::string& form = "NFC") const;
  Expr reverse() const;
  Expr escape_regex() const;
  Expr from_code_point() const;
  Expr encode(const std::string& encoding) const;
  Expr decode(const std::string& encoding, bool strict = true) const;
  Expr to_integer(const ToIntegerOptions& options = {}) const;
  Expr to_decimal(int64_t scale) const;
  Expr to_date(const std::optional<std::string>& format = std::nullopt,
               const ToDateOptions& options = {}) const;
  Expr to_datetime(const std::optional<std::string>& format = std::nullopt,
                   const ToDatetimeOptions& options = {}) const;
  Expr to_time(const std::optional<std::string>& format = std::nullopt, bool strict = true) const;
  // As to_date, to_datetime or to_time, whichever gives `dtype`.
  Expr strptime(const DataType& dtype, const std::optional<std::string>& format = std::nullopt,
                const ToDateOptions& options = {}) const;
  Expr json_decode(const DataType& dtype, bool strict = true) const;
  Expr json_path_match(const Expr& json_path) const;
  Expr json_path_match_all(const Expr& json_path) const;
  Expr json_keys() const;
  Expr levenshtein(const Expr& other) const;
  Expr jaro_winkler(const Expr& other) const;
  Expr md5() const;
  Expr sha256() const;
  // XXH64 of the UTF-8 bytes, in every release.
  Expr stable_hash(int64_t seed = 0) const;
  Expr replace_many(const Expr& patterns, const Expr& replace_with,
                    const FindManyOptions& options = {}) const;
};

class FRAZIL_EXPORT DateTimeExpr : public ExprNamespace {
 public:
  using ExprNamespace::ExprNamespace;

  Expr year() const;
  Expr quarter() const;
  Expr month() const;
  Expr day() const;
  Expr ordinal_day() const;
  Expr weekday() const;
  Expr hour() const;
  Expr minute() const;
  Expr second(bool fractional = false) const;
  Expr millisecond() const;
  Expr microsecond() const;
  Expr nanosecond() const;
  Expr date() const;
  Expr time() const;

  Expr millennium() const;
  Expr century() const;
  Expr iso_year() const;
  Expr is_leap_year() const;
  Expr days_in_month() const;
  Expr week() const;
  Expr total_days(bool fractional = false) const;
  Expr total_hours(bool fractional = false) const;
  Expr total_minutes(bool fractional = false) const;
  Expr total_seconds(bool fractional = false) const;
  Expr total_milliseconds(bool fractional = false) const;
  Expr total_microseconds(bool fractional = false) const;
  Expr total_nanoseconds(bool fractional = false) const;
  Expr epoch(const std::string& time_unit = "us") const;
  Expr timestamp(TimeUnit time_unit = TimeUnit::Microseconds) const;
  Expr cast_time_unit(TimeUnit time_unit) const;
  Expr to_string(const std::optional<std::string>& format = std::nullopt) const;
  Expr strftime(const std::string& format) const;
  Expr offset_by(const Expr& by) const;
  Expr truncate(const Expr& every) const;
  Expr round(const Expr& every) const;
  Expr month_start() const;
  Expr month_end() const;
  Expr combine(const IntoExpr& time, TimeUnit time_unit = TimeUnit::Microseconds) const;
  Expr replace(const ReplacePartsOptions& options = {}) const;
  Expr convert_time_zone(const std::string& time_zone) const;
  Expr replace_time_zone(const std::optional<std::string>& time_zone,
                         const ReplaceTimeZoneOptions& options = {}) const;
  Expr base_utc_offset() const;
  Expr dst_offset() const;
  Expr is_business_day(const BusinessDayOptions& options = {}) const;
  Expr add_business_days(const IntoExpr& n, const AddBusinessDaysOptions& options = {}) const;
};

class FRAZIL_EXPORT CategoricalExpr : public ExprNamespace {
 public:
  using ExprNamespace::ExprNamespace;

  Expr len_bytes() const;
  Expr len_chars() const;
  Expr starts_with(const Expr& prefix) const;
  Expr ends_with(const Expr& suffix) const;
  Expr slice(const Expr& offset, const Expr& length = std::nullopt) const;
  Expr physical() const;
  Expr to(const DataType& dtype, bool strict = true) const;
};

class FRAZIL_EXPORT BinaryExpr : public ExprNamespace {
 public:
  using ExprNamespace::ExprNamespace;

  Expr size() const;
  Expr contains(const Expr& literal) const;
  Expr starts_with(const Expr& prefix) const;
  Expr ends_with(const Expr& suffix) const;
  Expr find(const Expr& literal) const;
  Expr find_many(const Expr& patterns, const FindManyOptions& options = {}) const;
  Expr get(const IntoExpr& index, bool null_on_oob = false) const;
  Expr slice(const IntoExpr& offset, const IntoExpr& length = std::nullopt) const;
  Expr head(const IntoExpr& n = 5) const;
  Expr tail(const IntoExpr& n = 5) const;
  Expr encode(const std::string& encoding) const;
  Expr decode(const std::string& encoding, bool strict = true) const;
  Expr reinterpret(const DataType& dtype, const std::string& endianness = "little") const;
  Expr md5() const;
  Expr sha256() const;
  // XXH64 of the bytes, in every release.
  Expr stable_hash(int64_t seed = 0) const;
};

// What lists and arrays share.
class FRAZIL_EXPORT SequenceExpr : public ExprNamespace {
 public:
  SequenceExpr(Expr self, std::string space)
      : ExprNamespace(std::move(self)), space_(std::move(space)) {}

  // In `expr`, `element()` stands for the elements of one row.
  Expr eval(const Expr& expr) const;
  Expr agg(const Expr& expr) const;

  Expr len() const;
  Expr get(const IntoExpr& index, bool null_on_oob = false) const;
  Expr first() const;
  Expr last() const;
  Expr sum() const;
  Expr mean() const;
  Expr median() const;
  Expr min() const;
  Expr max() const;
  Expr std(int64_t ddof = 1) const;
  Expr var(int64_t ddof = 1) const;
  Expr arg_min() const;
  Expr arg_max() const;
  Expr any(bool ignore_nulls = true) const;
  Expr all(bool ignore_nulls = true) const;
  Expr n_unique() const;
  Expr unique(bool maintain_order = false) const;
  Expr contains(const Expr& item, bool nulls_equal = true) const;
  Expr count_matches(const Expr& element) const;
  Expr join(const Expr& separator, bool ignore_nulls = true) const;
  Expr sort(const OrderOptions& options = {}) const;
  Expr reverse() const;
  Expr shift(const IntoExpr& n = 1) const;
  Expr explode(const ExplodeOptions& options = {}) const;

 private:
  std::string space_;
};

class FRAZIL_EXPORT ListExpr : public SequenceExpr {
 public:
  explicit ListExpr(Expr self) : SequenceExpr(std::move(self), "list.") {}

  Expr slice(const IntoExpr& offset, const IntoExpr& length = std::nullopt) const;
  Expr head(const IntoExpr& n = 5) const;
  Expr tail(const IntoExpr& n = 5) const;
  Expr gather(const IntoExpr& indices, bool null_on_oob = false) const;
  Expr gather_every(const IntoExpr& n, const IntoExpr& offset = 0) const;
  Expr item(bool allow_empty = false) const;
  Expr drop_nulls() const;
  Expr diff(const IntoExpr& n = 1, const std::string& null_behavior = "ignore") const;
  Expr set_union(const Expr& other) const;
  Expr set_intersection(const Expr& other) const;
  Expr set_difference(const Expr& other) const;
  Expr set_symmetric_difference(const Expr& other) const;
  Expr to_array(int64_t width) const;
  Expr to_struct(const std::vector<std::string>& fields) const;
  Expr to_map() const;
  Expr filter(const Expr& predicate) const;
  Expr concat(const IntoExpr& other) const;
  Expr sample(const IntoExpr& n, const SampleOptions& options = {}) const;
};

class FRAZIL_EXPORT ArrayExpr : public SequenceExpr {
 public:
  explicit ArrayExpr(Expr self) : SequenceExpr(std::move(self), "arr.") {}

  Expr slice(const IntoExpr& offset, const IntoExpr& length = std::nullopt,
             bool as_array = false) const;
  Expr head(const IntoExpr& n = 5, bool as_array = false) const;
  Expr tail(const IntoExpr& n = 5, bool as_array = false) const;
  Expr dot(const Expr& other) const;
  Expr to_list() const;
  Expr to_struct(const std::optional<std::vector<std::string>>& fields = std::nullopt) const;
};

class FRAZIL_EXPORT MapExpr : public ExprNamespace {
 public:
  using ExprNamespace::ExprNamespace;

  Expr len() const;
  Expr keys() const;
  Expr values() const;
  Expr entries() const;
  Expr get(const Expr& key) const;
  Expr contains_key(const Expr& key) const;
};

class FRAZIL_EXPORT StructExpr : public ExprNamespace {
 public:
  using ExprNamespace::ExprNamespace;

  Expr field(std::string name) const;
  Expr unnest() const;
  // In `fields`, `field(name)` reads a field of this struct.
  Expr with_fields(const std::vector<IntoExpr>& fields) const;
  Expr eval(const std::vector<IntoExpr>& fields) const;

  Expr rename_fields(const std::vector<std::string>& names) const;
  Expr drop(const std::vector<std::string>& names, bool strict = true) const;
  Expr json_encode() const;
};

class FRAZIL_EXPORT NameExpr : public ExprNamespace {
 public:
  using ExprNamespace::ExprNamespace;

  using Renaming = std::function<std::string(const std::string&)>;

  Expr keep() const;
  Expr map(Renaming function) const;
  Expr map_fields(Renaming function) const;
  Expr prefix(std::string prefix) const;
  Expr suffix(std::string suffix) const;

  Expr to_lowercase() const;
  Expr to_uppercase() const;
  Expr strip_prefix(const std::string& prefix) const;
  Expr strip_suffix(const std::string& suffix) const;
  Expr replace(const std::string& pattern, const std::string& value, bool literal = false) const;
  Expr prefix_fields(const std::string& prefix) const;
  Expr suffix_fields(const std::string& suffix) const;
};

}  // namespace frazil
