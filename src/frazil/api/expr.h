// An expression: a recipe for a column. Immutable, cheap to copy, and checked only once a frame
// gives it a schema. Methods carry Python's names, with an underscore after a C++ keyword.
#pragma once

#include <functional>
#include <iosfwd>
#include <numbers>

#include "frazil/api/expr_options.h"
#include "frazil/base/export.h"
#include "frazil/syntax/expr_node.h"

namespace frazil {

class IntoExpr;
class ArrayExpr;
class BinaryExpr;
class CategoricalExpr;
class DateTimeExpr;
class ListExpr;
class MapExpr;
class MetaExpr;
class NameExpr;
class StringExpr;
class StructExpr;

struct ReplaceStrictOptions;
struct OverOptions;

class [[nodiscard]] FRAZIL_EXPORT Expr {
 public:
  explicit Expr(ExprPtr node) : node_(std::move(node)) {}

  // Literals. A bare number takes the type of what it meets; a Scalar keeps its own.
  // NOLINTBEGIN(*-explicit-constructor): `col("x") > 1` should read as it does in Python
  template <Number T>
  Expr(T value) : Expr(untyped(value)) {}
  template <typename T>
    requires(std::is_convertible_v<const T&, Scalar> && !Number<T>)
  Expr(const T& value) : Expr(make_literal(value)) {}
  // NOLINTEND(*-explicit-constructor)

  const ExprPtr& node() const { return node_; }
  // Any function of the registry, with this as its first argument.
  Expr call(std::string name, const std::vector<Expr>& arguments = {}, Options options = {}) const;

  ArrayExpr arr() const;
  BinaryExpr bin() const;
  CategoricalExpr cat() const;
  DateTimeExpr dt() const;
  ListExpr list() const;
  MapExpr map() const;
  MetaExpr meta() const;
  NameExpr name() const;
  StringExpr str() const;
  StructExpr struct_() const;  // NOLINT(readability-identifier-naming)

  Expr alias(std::string name) const;
  Expr exclude(const std::vector<std::string>& names) const;
  Expr cast(DataType type, CastOptions options = {}) const;
  Expr cast_like(const Expr& other, CastOptions options = {}) const;  // To the type of `other`.

  Expr floordiv(const Expr& other) const;
  Expr pow(const Expr& exponent) const;
  Expr sqrt() const;
  Expr abs() const;
  Expr round(int decimals = 0, RoundMode mode = RoundMode::HalfToEven) const;
  Expr floor() const;
  Expr ceil() const;

  Expr eq_missing(const Expr& other) const;
  Expr ne_missing(const Expr& other) const;
  Expr is_between(const Expr& lower, const Expr& upper, Closed closed = Closed::Both) const;
  Expr is_in(const Expr& list, bool nulls_equal = false) const;
  Expr is_in(const std::vector<Scalar>& values, bool nulls_equal = false) const;
  Expr is_in(std::initializer_list<Scalar> values, bool nulls_equal = false) const;
  Expr is_null() const;
  Expr is_not_null() const;
  Expr is_nan() const;
  Expr is_not_nan() const;
  Expr is_finite() const;
  Expr is_infinite() const;
  Expr fill_null(const Expr& value) const;
  Expr fill_nan(const Expr& value) const;

  Expr len() const;
  Expr count() const;
  Expr null_count() const;
  Expr n_unique() const;
  Expr sum() const;
  Expr mean() const;
  Expr median() const;
  Expr min() const;
  Expr max() const;
  Expr first(bool ignore_nulls = false) const;
  Expr last(bool ignore_nulls = false) const;
  Expr has_nulls() const;
  Expr is_empty(bool ignore_nulls = false) const;
  Expr dot(const IntoExpr& other) const;
  Expr any(bool ignore_nulls = true) const;
  Expr all(bool ignore_nulls = true) const;
  Expr std(int ddof = 1) const;
  Expr var(int ddof = 1) const;
  Expr implode() const;

  Expr unique(bool maintain_order = false) const;
  Expr filter(const Expr& predicate) const;
  Expr sort(OrderOptions options = {}) const;
  Expr reverse() const;
  Expr over(const std::vector<IntoExpr>& partition_by) const;
  Expr over(const std::vector<IntoExpr>& partition_by, const OverOptions& options) const;

  Expr sign() const;
  Expr truncate(int64_t decimals = 0) const;
  Expr round_sig_figs(int64_t digits) const;
  Expr clip(const Expr& lower_bound = std::nullopt, const Expr& upper_bound = std::nullopt) const;
  Expr truncdiv(const Expr& other) const;
  Expr is_close(const IntoExpr& other, const IsCloseOptions& options = {}) const;
  Expr cbrt() const;
  Expr exp() const;
  Expr log(const Expr& base = std::numbers::e) const;
  Expr log10() const;
  Expr log1p() const;
  Expr x_log_y(const IntoExpr& y, const Expr& base = std::numbers::e) const;
  Expr erf() const;
  Expr erfc() const;
  Expr sin() const;
  Expr cos() const;
  Expr tan() const;
  Expr cot() const;
  Expr arcsin() const;
  Expr arccos() const;
  Expr arctan() const;
  Expr sinh() const;
  Expr cosh() const;
  Expr tanh() const;
  Expr arcsinh() const;
  Expr arccosh() const;
  Expr arctanh() const;
  Expr degrees() const;
  Expr radians() const;
  Expr bitwise_count_ones() const;
  Expr bitwise_count_zeros() const;
  Expr bitwise_leading_ones() const;
  Expr bitwise_leading_zeros() const;
  Expr bitwise_trailing_ones() const;
  Expr bitwise_trailing_zeros() const;

  Expr to_physical() const;
  Expr reinterpret(const ReinterpretOptions& options = {}) const;
  Expr hash(int64_t seed = 0) const;
  Expr lower_bound() const;
  Expr upper_bound() const;
  Expr repeat_by(const IntoExpr& by) const;

  Expr product() const;
  Expr quantile(const IntoExpr& quantile, const std::string& interpolation = "nearest") const;
  Expr approx_quantile(const IntoExpr& quantile) const;
  Expr approx_n_unique() const;
  Expr nan_min() const;
  Expr nan_max() const;
  Expr arg_min() const;
  Expr arg_max() const;
  Expr min_by(const IntoExpr& by) const;
  Expr max_by(const IntoExpr& by) const;
  Expr skew(bool bias = true) const;
  Expr kurtosis(const KurtosisOptions& options = {}) const;
  Expr entropy(const EntropyOptions& options = {}) const;
  Expr bitwise_and() const;
  Expr bitwise_or() const;
  Expr bitwise_xor() const;
  Expr item(bool allow_empty = false) const;
  Expr get(const IntoExpr& index, bool null_on_oob = false) const;
  Expr index_of(const Expr& element) const;
  Expr is_sorted(const SortednessOptions& options = {}) const;

  Expr slice(const IntoExpr& offset, const Expr& length = std::nullopt) const;
  Expr head(const Expr& n = 10) const;
  Expr limit(const Expr& n = 10) const;
  Expr tail(const Expr& n = 10) const;
  Expr gather(const IntoExpr& indices, bool null_on_oob = false) const;
  Expr gather_every(const Expr& n, const Expr& offset = 0) const;
  Expr drop_nans() const;
  Expr append(const IntoExpr& other, bool upcast = true) const;
  Expr extend_constant(const Expr& value, const IntoExpr& n) const;
  Expr explode(const ExplodeOptions& options = {}) const;
  Expr reshape(const std::vector<int64_t>& dimensions) const;
  Expr sort_by(const std::vector<IntoExpr>& by, const SortByOptions& options = {}) const;
  Expr arg_sort(const OrderOptions& options = {}) const;
  Expr arg_true() const;
  Expr top_k(const Expr& k = 5) const;
  Expr bottom_k(const Expr& k = 5) const;
  Expr search_sorted(const Expr& element, const SearchSortedOptions& options = {}) const;
  Expr rank(const RankOptions& options = {}) const;
  Expr is_unique() const;
  Expr is_duplicated() const;
  Expr is_first_distinct() const;
  Expr is_last_distinct() const;
  Expr arg_unique() const;
  Expr unique_counts() const;
  Expr value_counts(const ValueCountsOptions& options = {}) const;
  Expr mode() const;
  Expr rle() const;
  Expr rle_id() const;

  Expr shift(const Expr& n = 1, const Expr& fill_value = std::nullopt) const;
  Expr diff(const Expr& n = 1, const std::string& null_behavior = "ignore") const;
  Expr pct_change(const Expr& n = 1) const;
  Expr forward_fill(std::optional<int64_t> limit = std::nullopt) const;
  Expr backward_fill(std::optional<int64_t> limit = std::nullopt) const;
  Expr interpolate(const std::string& method = "linear") const;
  Expr interpolate_by(const IntoExpr& by) const;
  Expr peak_max() const;
  Expr peak_min() const;
  Expr cum_sum(bool reverse = false) const;
  Expr cum_prod(bool reverse = false) const;
  Expr cum_min(bool reverse = false) const;
  Expr cum_max(bool reverse = false) const;
  Expr cum_count(bool reverse = false) const;
  Expr ewm_mean(const EwmMeanOptions& options = {}) const;
  Expr ewm_sum(const EwmSumOptions& options = {}) const;
  Expr ewm_var(const EwmSpreadOptions& options = {}) const;
  Expr ewm_std(const EwmSpreadOptions& options = {}) const;
  Expr ewm_mean_by(const IntoExpr& by, const std::string& half_life) const;
  Expr ewm_sum_by(const IntoExpr& by, const std::string& half_life) const;

  Expr rolling_sum(int64_t window_size, const RollingOptions& options = {}) const;
  Expr rolling_min(int64_t window_size, const RollingOptions& options = {}) const;
  Expr rolling_max(int64_t window_size, const RollingOptions& options = {}) const;
  Expr rolling_mean(int64_t window_size, const RollingOptions& options = {}) const;
  Expr rolling_median(int64_t window_size, const RollingOptions& options = {}) const;
  Expr rolling_std(int64_t window_size, const RollingSpreadOptions& options = {}) const;
  Expr rolling_var(int64_t window_size, const RollingSpreadOptions& options = {}) const;
  Expr rolling_quantile(double quantile, const RollingQuantileOptions& options = {}) const;
  Expr rolling_skew(int64_t window_size, const RollingSkewOptions& options = {}) const;
  Expr rolling_kurtosis(int64_t window_size, const RollingKurtosisOptions& options = {}) const;
  Expr rolling_rank(int64_t window_size, const RollingRankOptions& options = {}) const;
  Expr rolling_sum_by(const IntoExpr& by, const std::string& window_size,
                      const RollingSumByOptions& options = {}) const;
  Expr rolling_min_by(const IntoExpr& by, const std::string& window_size,
                      const RollingByOptions& options = {}) const;
  Expr rolling_max_by(const IntoExpr& by, const std::string& window_size,
                      const RollingByOptions& options = {}) const;
  Expr rolling_mean_by(const IntoExpr& by, const std::string& window_size,
                       const RollingByOptions& options = {}) const;
  Expr rolling_median_by(const IntoExpr& by, const std::string& window_size,
                         const RollingByOptions& options = {}) const;
  Expr rolling_std_by(const IntoExpr& by, const std::string& window_size,
                      const RollingSpreadByOptions& options = {}) const;
  Expr rolling_var_by(const IntoExpr& by, const std::string& window_size,
                      const RollingSpreadByOptions& options = {}) const;
  Expr rolling_quantile_by(const IntoExpr& by, const std::string& window_size, double quantile,
                           const RollingQuantileByOptions& options = {}) const;
  Expr rolling_rank_by(const IntoExpr& by, const std::string& window_size,
                       const RollingRankByOptions& options = {}) const;

  Expr hist(const Expr& bins = std::nullopt, const HistOptions& options = {}) const;
  Expr cut(const Expr& breaks, const CutOptions& options = {}) const;
  Expr qcut(const Option& quantiles, const QcutOptions& options = {}) const;
  Expr bin_intervals(const IntoExpr& intervals,
                     const std::optional<std::vector<std::string>>& labels,
                     const BinOptions& options = {}) const;
  Expr bin_quantiles(const Option& quantiles, const std::optional<std::vector<std::string>>& labels,
                     const BinOptions& options = {}) const;
  Expr bin_ranks(const Option& ranks, const std::optional<std::vector<std::string>>& labels,
                 bool include_intervals = false) const;

  Expr drop_nulls() const;
  Expr fill_null_by_strategy(const std::string& strategy) const;
  // `old` and `replacement` are lists (see list_of), or single values.
  Expr replace(const Expr& old, const Expr& replacement) const;
  Expr replace_strict(const Expr& old, const Expr& replacement) const;
  Expr replace_strict(const Expr& old, const Expr& replacement,
                      const ReplaceStrictOptions& options) const;
  Expr top_k_by(const std::vector<IntoExpr>& by, const Expr& k = 5,
                const std::vector<bool>& reverse = {}) const;
  Expr bottom_k_by(const std::vector<IntoExpr>& by, const Expr& k = 5,
                   const std::vector<bool>& reverse = {}) const;
  Expr sample(const Expr& n, const SampleOptions& options = {}) const;
  Expr shuffle(std::optional<int64_t> seed = std::nullopt) const;
  Expr rolling(const IntoExpr& index_column, const std::string& period,
               const RollingWindowOptions& options = {}) const;
  // In `expr`, `element()` stands for the rows so far.
  Expr cumulative_eval(const Expr& expr, int64_t min_samples = 1) const;

  // `function` may be called from any thread.
  Expr map_elements(std::function<Scalar(const Scalar&)> function, const DataType& return_dtype,
                    bool skip_nulls = true) const;
  Expr rolling_map(std::function<Scalar(const Column&)> function, int64_t window_size,
                   const RollingOptions& options = {}) const;
  Expr map_batches(std::function<Column(const Column&)> function,
                   const MapOptions& options = {}) const;

  Expr inspect() const;  // Prints its values as they pass.
  // What `function` makes, at planning, of this expression and its type.
  Expr pipe_with_dtype(std::function<Expr(const Expr&, const DataType&)> function) const;

 private:
  static ExprPtr untyped(const Scalar& number);

  ExprPtr node_;
};

// An argument for which a string names a column, rather than being a literal.
class FRAZIL_EXPORT IntoExpr : public Expr {
 public:
  // NOLINTBEGIN(*-explicit-constructor): `group_by({"k"})` should read as it does in Python
  IntoExpr(Expr expression) : Expr(std::move(expression)) {}
  IntoExpr(const std::string& name);
  IntoExpr(std::string_view name) : IntoExpr(std::string(name)) {}
  IntoExpr(const char* name) : IntoExpr(std::string(name)) {}
  template <typename T>
    requires(std::is_convertible_v<const T&, Scalar> &&
             !std::is_convertible_v<const T&, std::string_view>)
  IntoExpr(const T& value) : Expr(value) {}
  // NOLINTEND(*-explicit-constructor)
};

FRAZIL_EXPORT std::vector<ExprPtr> nodes_of(const std::vector<IntoExpr>& expressions);

// A literal list, in the values' supertype.
FRAZIL_EXPORT Expr list_of(const std::vector<Scalar>& values);

struct ToIntegerOptions {
  IntoExpr base = 10;
  DataType dtype = Int64;
  bool strict = true;
};

struct ToDatetimeOptions {
  std::optional<TimeUnit> time_unit = std::nullopt;
  std::optional<std::string> time_zone = std::nullopt;
  bool strict = true;
  bool exact = true;
  Expr ambiguous = "raise";
};

struct ReplacePartsOptions {
  IntoExpr year = std::nullopt;
  IntoExpr month = std::nullopt;
  IntoExpr day = std::nullopt;
  IntoExpr hour = std::nullopt;
  IntoExpr minute = std::nullopt;
  IntoExpr second = std::nullopt;
  IntoExpr microsecond = std::nullopt;
  Expr ambiguous = "raise";
};

struct ReplaceTimeZoneOptions {
  Expr ambiguous = "raise";
  std::string non_existent = "raise";
};

struct BusinessDayOptions {
  std::vector<bool> week_mask = {true, true, true, true, true, false, false};
  Expr holidays = list_of({});
};

struct AddBusinessDaysOptions {
  std::vector<bool> week_mask = {true, true, true, true, true, false, false};
  Expr holidays = list_of({});
  std::string roll = "raise";
};

struct ReplaceStrictOptions {
  std::optional<Expr> default_ = std::nullopt;  // NOLINT(readability-identifier-naming)
  std::optional<DataType> return_dtype = std::nullopt;
};

struct OverOptions {
  std::vector<IntoExpr> order_by = {};
  KeyFlags descending = false;
  KeyFlags nulls_last = false;
  MappingStrategy mapping_strategy = MappingStrategy::GroupToRows;
};

// `/` is true division, as in Python. Both `!` and `~` negate.
FRAZIL_EXPORT Expr operator+(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator-(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator*(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator/(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator%(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator==(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator!=(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator<(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator<=(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator>(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator>=(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator&(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator|(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator^(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator&&(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator||(const Expr& left, const Expr& right);
FRAZIL_EXPORT Expr operator-(const Expr& value);
FRAZIL_EXPORT Expr operator~(const Expr& value);
FRAZIL_EXPORT Expr operator!(const Expr& value);

FRAZIL_EXPORT std::ostream& operator<<(std::ostream& stream, const Expr& expression);

}  // namespace frazil
