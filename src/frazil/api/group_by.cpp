#include "frazil/api/group_by.h"

#include "frazil/api/column_names.h"
#include "frazil/api/data_frame.h"
#include "frazil/api/functions.h"
#include "frazil/expr/expand.h"

namespace frazil {

template <typename Frame>
StepPtr GroupBy<Frame>::step(const StepPtr& input, const ExprList& aggregations,
                             bool maintain_order) const {
  std::vector<ExprPtr> computed = aggregations.nodes();
  std::vector<std::string> tests;
  for (const ExprPtr& predicate : predicates_) {
    tests.push_back(scratch_name("having", tests.size()));
    computed.push_back(Expr(predicate).alias(tests.back()).node());
  }
  Options options = options_;
  options.set("exprs", computed);
  // Groups of time windows always come in order.
  if (maintain_order && step_ == "group_by") options.set("maintain_order", true);
  StepPtr groups = make_step(step_, {input}, std::move(options), aggregations.place());
  return tests.empty() ? groups : LazyFrame::from_plan(groups).filter(tests).drop(tests).plan();
}

template <typename Frame>
GroupBy<Frame> GroupBy<Frame>::having(const ExprList& predicates) const {
  GroupBy narrowed = *this;
  for (const ExprPtr& predicate : predicates.nodes()) narrowed.predicates_.push_back(predicate);
  return narrowed;
}

template <typename Frame>
Frame GroupBy<Frame>::agg(const ExprList& aggregations) const {
  return Frame::from_plan(step(input_, aggregations));
}

template <typename Frame>
Frame GroupBy<Frame>::len(const std::string& name) const {
  return agg(frazil::len().alias(name));
}

template <typename Frame>
Frame GroupBy<Frame>::reduce(const std::string& function) const {
  return agg(frazil::all().call(function));
}

template <typename Frame>
Frame GroupBy<Frame>::row_numbers() const {
  const std::string row = scratch_name("row");
  const LazyFrame numbered = LazyFrame::from_plan(input_).with_row_index(row);
  // A selector among the keys must not see the numbers.
  GroupBy named = *this;
  std::vector<ExprPtr> keys;
  for (const ExprPtr& key : options_.list<ExprPtr>("keys")) {
    std::ranges::copy(
        key->has_selector ? expand_selectors(key, query_schema(input_)) : std::vector{key},
        std::back_inserter(keys));
  }
  named.options_.set("keys", keys);
  return Frame::from_plan(named.step(numbered.plan(), exact(row), true));
}

template <typename Frame>
Frame GroupBy<Frame>::ends(size_t count, bool is_tail) const {
  const std::vector<std::string> key_names = query_schema(step(input_, {})).names();
  if (step_ != "group_by") {
    const std::vector<std::string> others = without(query_schema(input_).names(), key_names);
    const StepPtr lists =
        step(input_, frazil::all().call(is_tail ? "tail" : "head", {Expr(count)}));
    return Frame::from_plan(LazyFrame::from_plan(lists).explode(exact(others)).plan());
  }
  std::vector<Expr> columns = exact(key_names);
  const std::vector<IntoExpr> keys(columns.begin(), columns.end());
  for (const Expr& column : exact(without(query_schema(input_).names(), key_names))) {
    columns.push_back(column);
  }

  const Expr row = exact(scratch_name("row"));
  Expr is_kept = row.call("cum_count", {}, {{"reverse", is_tail}}).over(keys) <= count;
  for (const ExprPtr& predicate : predicates_) is_kept = is_kept & Expr(predicate).over(keys);
  return Frame::from_plan(
      LazyFrame::from_plan(input_)
          .with_columns(options_.list<ExprPtr>("keys"))
          .with_row_index(scratch_name("row"))
          .with_columns({is_kept.alias(scratch_name("kept")), row.min().over(keys)})
          .filter(scratch_name("kept"))
          .sort(row)
          .select(columns)
          .plan());
}

template class GroupBy<LazyFrame>;
template class GroupBy<DataFrame>;

}  // namespace frazil
