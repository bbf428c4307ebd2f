// Functions of several columns, ranges, and formatting.
#include <charconv>

#include "frazil/api/functions.h"
#include "frazil/base/check.h"
#include "frazil/syntax/selector.h"

namespace frazil {
namespace {

Expr call(std::string name, const std::vector<Expr>& arguments, Options options = {}) {
  return Expr(make_expr(std::move(name), nodes_of({arguments.begin(), arguments.end()}),
                        std::move(options)));
}

std::vector<Expr> plain(const std::vector<IntoExpr>& values) {
  return {values.begin(), values.end()};
}

}  // namespace

Expr min_horizontal(const std::vector<IntoExpr>& exprs) {
  return call("min_horizontal", plain(exprs));
}
Expr max_horizontal(const std::vector<IntoExpr>& exprs) {
  return call("max_horizontal", plain(exprs));
}
Expr mean_horizontal(const std::vector<IntoExpr>& exprs, bool ignore_nulls) {
  return call("mean_horizontal", plain(exprs), {{"ignore_nulls", ignore_nulls}});
}
Expr cum_sum_horizontal(const std::vector<IntoExpr>& exprs) {
  return call("cum_sum_horizontal", plain(exprs));
}
Expr concat_str(const std::vector<IntoExpr>& exprs, const ConcatStrOptions& options) {
  return call("concat_str", plain(exprs),
              {{"separator", options.separator}, {"ignore_nulls", options.ignore_nulls}});
}
Expr concat_list(const std::vector<IntoExpr>& exprs) { return call("concat_list", plain(exprs)); }
Expr concat_arr(const std::vector<IntoExpr>& exprs) { return call("concat_arr", plain(exprs)); }
Expr arctan2(const IntoExpr& y, const IntoExpr& x) { return call("arctan2", {y, x}); }

Expr corr(const IntoExpr& a, const IntoExpr& b, const CorrOptions& options) {
  return call("corr", {a, b},
              {{"method", options.method}, {"propagate_nans", options.propagate_nans}});
}
Expr cov(const IntoExpr& a, const IntoExpr& b, int64_t ddof) {
  return call("cov", {a, b}, {{"ddof", ddof}});
}
Expr regr_count(const IntoExpr& y, const IntoExpr& x) { return call("regr_count", {y, x}); }
Expr regr_avgx(const IntoExpr& y, const IntoExpr& x) { return call("regr_avgx", {y, x}); }
Expr regr_avgy(const IntoExpr& y, const IntoExpr& x) { return call("regr_avgy", {y, x}); }
Expr regr_sxx(const IntoExpr& y, const IntoExpr& x) { return call("regr_sxx", {y, x}); }
Expr regr_syy(const IntoExpr& y, const IntoExpr& x) { return call("regr_syy", {y, x}); }
Expr regr_sxy(const IntoExpr& y, const IntoExpr& x) { return call("regr_sxy", {y, x}); }
Expr regr_slope(const IntoExpr& y, const IntoExpr& x) { return call("regr_slope", {y, x}); }
Expr regr_intercept(const IntoExpr& y, const IntoExpr& x) { return call("regr_intercept", {y, x}); }
Expr regr_r2(const IntoExpr& y, const IntoExpr& x) { return call("regr_r2", {y, x}); }
Expr rolling_corr(const IntoExpr& a, const IntoExpr& b, int64_t window_size,
                  std::optional<int64_t> min_samples) {
  return call("rolling_corr", {a, b}, {{"window_size", window_size}, {"min_samples", min_samples}});
}
Expr rolling_cov(const IntoExpr& a, const IntoExpr& b, int64_t window_size,
                 const RollingCovOptions& options) {
  return call(
      "rolling_cov", {a, b},
      {{"window_size", window_size}, {"min_samples", options.min_samples}, {"ddof", options.ddof}});
}
Expr arg_sort_by(const std::vector<IntoExpr>& exprs, const SortByOptions& options) {
  return call("arg_sort_by", plain(exprs),
              {{"descending", options.descending}, {"nulls_last", options.nulls_last}});
}
Expr arg_where(const IntoExpr& condition) { return call("arg_true", {condition}); }

Expr time(const IntoExpr& hour, const IntoExpr& minute, const IntoExpr& second,
          const IntoExpr& microsecond) {
  return call("time", {hour, minute, second, microsecond});
}
Expr from_epoch(const IntoExpr& column, const std::string& time_unit) {
  return call("from_epoch", {column}, {{"time_unit", time_unit}});
}
Expr date_diff(const IntoExpr& start, const IntoExpr& end, const std::string& unit) {
  return call("date_diff", {start, end}, {{"unit", unit}});
}
Expr business_day_count(const IntoExpr& start, const IntoExpr& end,
                        const BusinessDayOptions& options) {
  return call("business_day_count", {start, options.holidays, end},
              {{"week_mask", options.week_mask}});
}

Expr int_range(const IntoExpr& start, const IntoExpr& end, const IntoExpr& step,
               const DataType& dtype) {
  return call("int_range", {start, end, step}, {{"dtype", dtype}});
}
Expr int_ranges(const IntoExpr& start, const IntoExpr& end, const IntoExpr& step,
                const DataType& dtype) {
  return call("int_ranges", {start, end, step}, {{"dtype", dtype}});
}
Expr row_index(std::string name) { return int_range(0, len(), 1, UInt32).alias(std::move(name)); }
Expr ones(const IntoExpr& n, const DataType& dtype) {
  return repeat(lit(1, dtype), n).alias("ones");
}
Expr zeros(const IntoExpr& n, const DataType& dtype) {
  return repeat(lit(0, dtype), n).alias("zeros");
}
Expr repeat(const Expr& value, const IntoExpr& n) { return call("repeat", {value, n}); }
Expr date_range(const IntoExpr& start, const IntoExpr& end, const DateRangeOptions& options) {
  return call("date_range", {start, end},
              {{"interval", options.interval}, {"closed", name_of(options.closed)}});
}
Expr date_ranges(const IntoExpr& start, const IntoExpr& end, const DateRangeOptions& options) {
  return call("date_ranges", {start, end},
              {{"interval", options.interval}, {"closed", name_of(options.closed)}});
}
Expr datetime_range(const IntoExpr& start, const IntoExpr& end,
                    const DatetimeRangeOptions& options) {
  return call("datetime_range", {start, end},
              {{"interval", options.interval},
               {"closed", name_of(options.closed)},
               {"time_unit", name_of(options.time_unit)},
               {"time_zone", options.time_zone}});
}
Expr datetime_ranges(const IntoExpr& start, const IntoExpr& end,
                     const DatetimeRangeOptions& options) {
  return call("datetime_ranges", {start, end},
              {{"interval", options.interval},
               {"closed", name_of(options.closed)},
               {"time_unit", name_of(options.time_unit)},
               {"time_zone", options.time_zone}});
}
Expr time_range(const IntoExpr& start, const IntoExpr& end, const TimeRangeOptions& options) {
  return call("time_range", {start, end},
              {{"interval", options.interval}, {"closed", name_of(options.closed)}});
}
Expr time_ranges(const IntoExpr& start, const IntoExpr& end, const TimeRangeOptions& options) {
  return call("time_ranges", {start, end},
              {{"interval", options.interval}, {"closed", name_of(options.closed)}});
}
Expr linear_space(const IntoExpr& start, const IntoExpr& end, const IntoExpr& num_samples,
                  Closed closed) {
  return call("linear_space", {start, end, num_samples}, {{"closed", name_of(closed)}});
}
Expr linear_spaces(const IntoExpr& start, const IntoExpr& end, const IntoExpr& num_samples,
                   const LinearSpacesOptions& options) {
  return call("linear_spaces", {start, end, num_samples},
              {{"closed", name_of(options.closed)}, {"as_array", options.as_array}});
}

Expr list(const std::vector<IntoExpr>& elements) { return call("list", plain(elements)); }
Expr element() { return Expr(make_column("")); }
Expr field(const std::string& name) {
  return call("field", {}, {{"fields", make_columns({name})}});
}

Expr format(std::string_view text, const std::vector<IntoExpr>& values) {
  std::vector<Expr> parts;
  std::optional<Expr> first;
  std::string literal;
  size_t next = 0;
  bool has_positions = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_brace = text[i] == '{' || text[i] == '}';
    if (!is_brace || (i + 1 < text.size() && text[i + 1] == text[i])) {
      literal += text[is_brace ? i++ : i];
      continue;
    }
    const size_t end = text.find('}', i);
    if (end == i || end == std::string_view::npos) {
      fail<InvalidOperationError>("the format '{}' has a brace without a partner", text);
    }
    const std::string_view inside = text.substr(i + 1, end - i - 1);
    const std::string_view name = inside.substr(0, inside.find(':'));
    i = end;
    size_t index = name.empty() ? next++ : SIZE_MAX;
    const bool is_column =
        !name.empty() && std::from_chars(name.begin(), name.end(), index).ptr != name.end();
    has_positions = has_positions || (!is_column && !name.empty());
    if (!is_column && index >= values.size())
      fail<ShapeError>("the format '{}' has too few values", text);
    Expr value =
        is_column ? Expr(make_column(std::string(name))) : static_cast<const Expr&>(values[index]);
    if (name.size() + 1 < inside.size()) {
      value = value.call("format_value", {}, {{"specification", inside.substr(name.size() + 1)}});
    }
    if (!literal.empty()) parts.emplace_back(std::exchange(literal, ""));
    if (!first) first = value;
    parts.push_back(value);
  }
  if (next < values.size() && (next > 0 || !has_positions))
    fail<ShapeError>("the format '{}' has too many values", text);
  if (!literal.empty() || parts.empty()) parts.emplace_back(literal);
  return first ? call("named_after", {*first, call("concat_str", parts)}) : parts[0];
}

}  // namespace frazil
