// Where expressions start: columns, literals, conditions and functions of several columns.
#pragma once

#include "frazil/api/expr_namespaces.h"
#include "frazil/base/export.h"

namespace frazil {

// "*" stands for all columns, and "^...$" for those that match.
FRAZIL_EXPORT Expr col(const std::string& name);
FRAZIL_EXPORT Expr col(const std::vector<std::string>& names);
FRAZIL_EXPORT Expr col(std::initializer_list<std::string> names);
FRAZIL_EXPORT Expr col(const DataType& type);
FRAZIL_EXPORT Expr all();
FRAZIL_EXPORT Expr exclude(const std::vector<std::string>& names);
FRAZIL_EXPORT Expr nth(int64_t index);

inline Expr lit(Expr value) { return value; }
FRAZIL_EXPORT Expr lit(const Scalar& value, const DataType& type);

FRAZIL_EXPORT Expr len();

class Then;

// A condition that waits for its value.
class FRAZIL_EXPORT When {
 public:
  explicit When(std::vector<ExprPtr> arguments) : arguments_(std::move(arguments)) {}
  Then then(const IntoExpr& value) const;

 private:
  std::vector<ExprPtr> arguments_;
};

// As an expression, it is null where no condition holds.
class FRAZIL_EXPORT Then : public Expr {
 public:
  using Expr::Expr;
  When when(const IntoExpr& condition) const;
  Expr otherwise(const IntoExpr& value) const;
};

FRAZIL_EXPORT When when(const IntoExpr& condition);

FRAZIL_EXPORT Expr coalesce(const std::vector<IntoExpr>& values);
FRAZIL_EXPORT Expr all_horizontal(const std::vector<IntoExpr>& values);
FRAZIL_EXPORT Expr any_horizontal(const std::vector<IntoExpr>& values);
FRAZIL_EXPORT Expr sum_horizontal(const std::vector<IntoExpr>& values, bool ignore_nulls = true);
FRAZIL_EXPORT Expr
struct_(const std::vector<IntoExpr>& fields);  // NOLINT(readability-identifier-naming)

FRAZIL_EXPORT Expr date(const IntoExpr& year, const IntoExpr& month, const IntoExpr& day);

struct DatetimeOptions {
  IntoExpr hour = 0;
  IntoExpr minute = 0;
  IntoExpr second = 0;
  IntoExpr microsecond = 0;
  TimeUnit time_unit = TimeUnit::Microseconds;
  std::string time_zone = {};
  Expr ambiguous = "raise";  // Or "earliest", "latest" or "null".
};
FRAZIL_EXPORT Expr datetime(const IntoExpr& year, const IntoExpr& month, const IntoExpr& day,
                            const DatetimeOptions& options = {});

struct DurationParts {
  IntoExpr weeks = 0;
  IntoExpr days = 0;
  IntoExpr hours = 0;
  IntoExpr minutes = 0;
  IntoExpr seconds = 0;
  IntoExpr milliseconds = 0;
  IntoExpr microseconds = 0;
  IntoExpr nanoseconds = 0;
  TimeUnit time_unit = TimeUnit::Microseconds;
};
FRAZIL_EXPORT Expr duration(const DurationParts& parts);

FRAZIL_EXPORT Expr min_horizontal(const std::vector<IntoExpr>& exprs);
FRAZIL_EXPORT Expr max_horizontal(const std::vector<IntoExpr>& exprs);
FRAZIL_EXPORT Expr mean_horizontal(const std::vector<IntoExpr>& exprs, bool ignore_nulls = true);
FRAZIL_EXPORT Expr cum_sum_horizontal(const std::vector<IntoExpr>& exprs);
FRAZIL_EXPORT Expr concat_str(const std::vector<IntoExpr>& exprs,
                              const ConcatStrOptions& options = {});
FRAZIL_EXPORT Expr concat_list(const std::vector<IntoExpr>& exprs);
FRAZIL_EXPORT Expr concat_arr(const std::vector<IntoExpr>& exprs);
FRAZIL_EXPORT Expr arctan2(const IntoExpr& y, const IntoExpr& x);

FRAZIL_EXPORT Expr corr(const IntoExpr& a, const IntoExpr& b, const CorrOptions& options = {});
FRAZIL_EXPORT Expr cov(const IntoExpr& a, const IntoExpr& b, int64_t ddof = 1);
// The least-squares line of `y` on `x`, as in SQL, over the rows where neither is null.
FRAZIL_EXPORT Expr regr_count(const IntoExpr& y, const IntoExpr& x);
FRAZIL_EXPORT Expr regr_avgx(const IntoExpr& y, const IntoExpr& x);
FRAZIL_EXPORT Expr regr_avgy(const IntoExpr& y, const IntoExpr& x);
FRAZIL_EXPORT Expr regr_sxx(const IntoExpr& y, const IntoExpr& x);
FRAZIL_EXPORT Expr regr_syy(const IntoExpr& y, const IntoExpr& x);
FRAZIL_EXPORT Expr regr_sxy(const IntoExpr& y, const IntoExpr& x);
FRAZIL_EXPORT Expr regr_slope(const IntoExpr& y, const IntoExpr& x);
FRAZIL_EXPORT Expr regr_intercept(const IntoExpr& y, const IntoExpr& x);
FRAZIL_EXPORT Expr regr_r2(const IntoExpr& y, const IntoExpr& x);

FRAZIL_EXPORT Expr rolling_corr(const IntoExpr& a, const IntoExpr& b, int64_t window_size,
                                std::optional<int64_t> min_samples = std::nullopt);
FRAZIL_EXPORT Expr rolling_cov(const IntoExpr& a, const IntoExpr& b, int64_t window_size,
                               const RollingCovOptions& options = {});
FRAZIL_EXPORT Expr arg_sort_by(const std::vector<IntoExpr>& exprs,
                               const SortByOptions& options = {});
FRAZIL_EXPORT Expr arg_where(const IntoExpr& condition);

FRAZIL_EXPORT Expr time(const IntoExpr& hour = 0, const IntoExpr& minute = 0,
                        const IntoExpr& second = 0, const IntoExpr& microsecond = 0);
// `time_unit` is "d", "s", "ms", "us" or "ns".
FRAZIL_EXPORT Expr from_epoch(const IntoExpr& column, const std::string& time_unit = "s");
FRAZIL_EXPORT Expr date_diff(const IntoExpr& start, const IntoExpr& end, const std::string& unit);
FRAZIL_EXPORT Expr business_day_count(const IntoExpr& start, const IntoExpr& end,
                                      const BusinessDayOptions& options = {});

FRAZIL_EXPORT Expr int_range(const IntoExpr& start, const IntoExpr& end, const IntoExpr& step = 1,
                             const DataType& dtype = Int64);
FRAZIL_EXPORT Expr int_ranges(const IntoExpr& start, const IntoExpr& end, const IntoExpr& step = 1,
                              const DataType& dtype = Int64);
FRAZIL_EXPORT Expr row_index(std::string name = "index");
FRAZIL_EXPORT Expr repeat(const Expr& value, const IntoExpr& n);
FRAZIL_EXPORT Expr ones(const IntoExpr& n, const DataType& dtype = Float64);
FRAZIL_EXPORT Expr zeros(const IntoExpr& n, const DataType& dtype = Float64);
FRAZIL_EXPORT Expr date_range(const IntoExpr& start, const IntoExpr& end,
                              const DateRangeOptions& options = {});
FRAZIL_EXPORT Expr date_ranges(const IntoExpr& start, const IntoExpr& end,
                               const DateRangeOptions& options = {});
FRAZIL_EXPORT Expr datetime_range(const IntoExpr& start, const IntoExpr& end,
                                  const DatetimeRangeOptions& options = {});
FRAZIL_EXPORT Expr datetime_ranges(const IntoExpr& start, const IntoExpr& end,
                                   const DatetimeRangeOptions& options = {});
FRAZIL_EXPORT Expr time_range(const IntoExpr& start, const IntoExpr& end,
                              const TimeRangeOptions& options = {});
FRAZIL_EXPORT Expr time_ranges(const IntoExpr& start, const IntoExpr& end,
                               const TimeRangeOptions& options = {});
FRAZIL_EXPORT Expr linear_space(const IntoExpr& start, const IntoExpr& end,
                                const IntoExpr& num_samples, Closed closed = Closed::Both);
FRAZIL_EXPORT Expr linear_spaces(const IntoExpr& start, const IntoExpr& end,
                                 const IntoExpr& num_samples,
                                 const LinearSpacesOptions& options = {});

FRAZIL_EXPORT Expr list(const std::vector<IntoExpr>& elements);
// `function` may be called from any thread, with a column for each of `exprs`.
FRAZIL_EXPORT Expr map_batches(const std::vector<IntoExpr>& exprs,
                               std::function<Column(std::span<const Column>)> function,
                               const MapOptions& options = {});

// Makes the next result of a fold, from the result so far and the next column. It is called once,
// and what it builds is planned like any other expression: `fold(0, std::plus(), {col(Int64)})`.
using FoldStep = std::function<Expr(const Expr& so_far, const Expr& next)>;
FRAZIL_EXPORT Expr fold(const Expr& acc, const FoldStep& function,
                        const std::vector<IntoExpr>& exprs);
FRAZIL_EXPORT Expr reduce(const FoldStep& function, const std::vector<IntoExpr>& exprs);
// A struct of the result after each column.
FRAZIL_EXPORT Expr cum_fold(const Expr& acc, const FoldStep& function,
                            const std::vector<IntoExpr>& exprs, bool include_init = false);
FRAZIL_EXPORT Expr cum_reduce(const FoldStep& function, const std::vector<IntoExpr>& exprs);

FRAZIL_EXPORT Expr element();
FRAZIL_EXPORT Expr field(const std::string& name);
// `text` has `{}` or `{0}` for `values`, and `{name}` for a column; each may end in a `:` and a
// specification as Python's `format` takes it.
FRAZIL_EXPORT Expr format(std::string_view text, const std::vector<IntoExpr>& values = {});

}  // namespace frazil
