// The methods that LazyFrame and DataFrame share. Each adds steps to a query, which a DataFrame
// then runs at once. They do what Python's methods of the same names do.
#pragma once

#include "frazil/api/check.h"
#include "frazil/api/group_by.h"
#include "frazil/api/ordered_options.h"
#include "frazil/base/export.h"

namespace frazil {

// `Frame` has `plan()` and `Frame::from_plan(StepPtr)`.
template <typename Frame>
class FRAZIL_EXPORT FrameMethods {
 public:
  Frame select(const ExprList& expressions) const;
  Frame with_columns(const ExprList& expressions) const;
  Frame with_row_index(const std::string& name = "index", int64_t offset = 0) const;
  Frame drop(const ExprList& columns, bool strict = true) const;
  Frame rename(const std::vector<std::pair<std::string, std::string>>& mapping,
               bool strict = true) const;
  Frame cast(const std::vector<Field>& dtypes, bool strict = true) const;
  Frame match_to_schema(const Schema& schema, const MatchOptions& options = {}) const;
  Frame unnest(const ExprList& columns, const std::optional<std::string>& separator = {},
               bool recursive = false) const;
  Frame explode(const ExprList& columns, bool empty_as_null = false, bool keep_nulls = true) const {
    return then(
        "explode",
        {{"exprs", columns.nodes()}, {"empty_as_null", empty_as_null}, {"keep_nulls", keep_nulls}});
  }
  Frame unpivot(const UnpivotOptions& options = {}) const;

  // A literal fills only the columns of its own kind.
  Frame fill_null(const Expr& value, bool matches_supertype = true) const;
  // "forward", "backward", "min", "max", "mean", "zero" or "one".
  Frame fill_null_by_strategy(const std::string& strategy) const {
    return with_columns(IntoExpr("*").fill_null_by_strategy(strategy));
  }
  Frame fill_nan(const Expr& value) const;
  Frame shift(const Expr& rows = 1, const Expr& fill_value = std::nullopt) const {
    return select(each("shift", {rows, fill_value}));
  }
  Frame interpolate() const { return select(each("interpolate")); }
  Frame reverse() const { return select(each("reverse")); }

  Frame filter(const ExprList& predicates) const;
  // Drops the rows for which every predicate is true.
  Frame remove(const ExprList& predicates) const;
  // Tests each row. No filter is moved so that a check sees fewer rows.
  Frame check(const ExprList& predicates, const CheckOptions& options = {}) const {
    return then("check", options.to_step(predicates), predicates.place());
  }
  Frame drop_nulls(const ExprList& subset = "*") const;
  Frame drop_nans(const ExprList& subset = "*") const;
  Frame unique(const UniqueOptions& options = {}) const;
  Frame gather_every(size_t step, size_t offset = 0) const;

  Frame slice(int64_t offset, std::optional<size_t> length = {}) const;
  Frame head(size_t count = 5) const { return slice(0, count); }
  Frame limit(size_t count = 5) const { return head(count); }
  Frame tail(size_t count = 5) const;

  Frame sort(const ExprList& by, const SortOptions& options = {}) const;
  Frame top_k(size_t k, const ExprList& by, const KeyFlags& reverse = false) const;
  Frame bottom_k(size_t k, const ExprList& by, const KeyFlags& reverse = false) const;

  GroupBy<Frame> group_by(const ExprList& keys, bool maintain_order = false) const;
  GroupBy<Frame> group_by_dynamic(const IntoExpr& index_column,
                                  const DynamicGroupOptions& options) const {
    return {self().plan(), "group_by_dynamic", options.to_step(index_column)};
  }
  GroupBy<Frame> rolling(const IntoExpr& index_column, const RollingGroupOptions& options) const {
    return {self().plan(), "rolling", options.to_step(index_column)};
  }
  Frame upsample(const IntoExpr& time_column, const std::string& every,
                 const ExprList& group_by = {}) const {
    return then("upsample",
                {{"index", time_column.node()}, {"every", every}, {"keys", group_by.nodes()}});
  }

  Frame join(const Frame& other, const JoinOptions& options) const;
  Frame join_asof(const Frame& other, const AsOfOptions& options) const {
    return with("join_asof", other, options.to_step());
  }
  Frame join_where(const Frame& other, const ExprList& predicates, const std::string& how = "inner",
                   const std::string& suffix = "_right") const {
    return with("join_where", other,
                {{"exprs", predicates.nodes()}, {"how", how}, {"suffix", suffix}});
  }
  Frame merge_sorted(const Frame& other, const std::vector<std::string>& key) const {
    return with("merge_sorted", other, {{"key", key}});
  }

  Frame update(const Frame& other, const UpdateOptions& options = {}) const;

  // A row of statistics for each column, from one pass.
  Frame summary() const;
  // A row for each difference: of a column, of a row that one side lacks, or of a cell.
  Frame compare(const Frame& other, const std::vector<std::string>& on = {}) const;

  // Applies a reduction, by name, to every column. One whose type it does not take gives a null.
  Frame reduce(const std::string& function, const Options& options = {},
               const std::vector<Expr>& arguments = {}) const;
  Frame count() const { return reduce("count"); }
  Frame null_count() const { return reduce("null_count"); }
  Frame sum() const { return reduce("sum"); }
  Frame mean() const { return reduce("mean"); }
  Frame median() const { return reduce("median"); }
  Frame min() const { return reduce("min"); }
  Frame max() const { return reduce("max"); }
  Frame product() const { return reduce("product"); }
  Frame std(int ddof = 1) const { return reduce("std", {{"ddof", ddof}}); }
  Frame var(int ddof = 1) const { return reduce("var", {{"ddof", ddof}}); }
  Frame quantile(const Expr& quantile, std::string_view interpolation = "nearest") const {
    return reduce("quantile", {{"interpolation", interpolation}}, {quantile});
  }

  template <typename Function>
  auto pipe(const Function& function) const {
    return function(self());
  }

 private:
  friend Frame;
  FrameMethods() = default;

  const Frame& self() const { return static_cast<const Frame&>(*this); }
  Frame then(std::string step, Options options, ExprList::Place place = {}) const;
  Frame with(std::string step, const Frame& other, Options options) const {
    return Frame::from_plan(
        make_step(std::move(step), {self().plan(), other.plan()}, std::move(options)));
  }
  static Expr each(std::string function, const std::vector<Expr>& arguments = {}) {
    return IntoExpr("*").call(std::move(function), arguments);
  }
};

}  // namespace frazil
