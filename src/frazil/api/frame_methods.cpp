#include "frazil/api/frame_methods.h"

#include "frazil/api/composed/steps.h"
#include "frazil/api/data_frame.h"
#include "frazil/base/check.h"
#include "frazil/engine/engine.h"
#include "frazil/syntax/selector.h"

namespace frazil {
namespace {

int64_t saturated(size_t count) { return static_cast<int64_t>(std::min<size_t>(count, INT64_MAX)); }

Option::List flag_list(const KeyFlags& keys, bool inverted = false) {
  Option::List flags;
  for (const bool flag : keys.flags) flags.emplace_back(flag != inverted);
  return flags;
}

}  // namespace

ExprList::ExprList(std::initializer_list<IntoExpr> items, Place place) : place_(place) {
  for (const IntoExpr& item : items) nodes_.push_back(item.node());
}

ExprList::ExprList(const std::vector<std::string>& names, Place place) : place_(place) {
  for (const std::string& name : names) nodes_.push_back(make_columns({name}));
}

ExprList::ExprList(const std::vector<Expr>& expressions, Place place) : place_(place) {
  for (const Expr& expression : expressions) nodes_.push_back(expression.node());
}

std::vector<std::string> ExprList::names_in(const Schema& schema) const {
  std::vector<std::string> names;
  std::vector<bool> is_picked(schema.size());
  for (const ExprPtr& node : nodes_) {
    for (const size_t position : select_columns(node, schema)) {
      if (!is_picked[position]) names.push_back(schema[position].name);
      is_picked[position] = true;
    }
  }
  return names;
}

template <typename Frame>
Frame FrameMethods<Frame>::then(std::string step, Options options, ExprList::Place place) const {
  return Frame::from_plan(make_step(std::move(step), {self().plan()}, std::move(options), place));
}

template <typename Frame>
Frame FrameMethods<Frame>::select(const ExprList& expressions) const {
  return then("select", {{"exprs", expressions.nodes()}}, expressions.place());
}

template <typename Frame>
Frame FrameMethods<Frame>::with_columns(const ExprList& expressions) const {
  return then("with_columns", {{"exprs", expressions.nodes()}}, expressions.place());
}

template <typename Frame>
Frame FrameMethods<Frame>::with_row_index(const std::string& name, int64_t offset) const {
  if (offset < 0 || offset > UINT32_MAX) {
    fail<ArgumentError>("the `offset` of a row index must be from 0 to {}, not {}", UINT32_MAX,
                        offset);
  }
  return then("with_row_index", {{"name", name}, {"offset", offset}});
}

template <typename Frame>
Frame FrameMethods<Frame>::drop(const ExprList& columns, bool strict) const {
  return then("drop", {{"exprs", columns.nodes()}, {"strict", strict}});
}

template <typename Frame>
Frame FrameMethods<Frame>::rename(const std::vector<std::pair<std::string, std::string>>& mapping,
                                  bool strict) const {
  Option::List old_names;
  Option::List new_names;
  for (const auto& [old_name, new_name] : mapping) {
    old_names.emplace_back(old_name);
    new_names.emplace_back(new_name);
  }
  return then("rename", {{"old", old_names}, {"new", new_names}, {"strict", strict}});
}

template <typename Frame>
Frame FrameMethods<Frame>::cast(const std::vector<Field>& dtypes, bool strict) const {
  std::vector<ExprPtr> casts;
  casts.reserve(dtypes.size());
  for (const auto& [name, type] : dtypes) {
    casts.push_back(
        make_expr("cast", {make_columns({name})}, {{"dtype", type}, {"strict", strict}}));
  }
  return with_columns(std::move(casts));
}

template <typename Frame>
Frame FrameMethods<Frame>::filter(const ExprList& predicates) const {
  return then("filter", {{"exprs", predicates.nodes()}}, predicates.place());
}

template <typename Frame>
Frame FrameMethods<Frame>::remove(const ExprList& predicates) const {
  // Not `all_horizontal`, which would let a selector pass for one predicate.
  ExprPtr all_hold = make_literal(true);
  for (const ExprPtr& predicate : predicates.nodes())
    all_hold = make_expr("and", {all_hold, Expr(predicate).cast(Boolean).node()});
  return filter(Expr(make_expr("ne_missing", {all_hold, make_literal(true)})));
}

template <typename Frame>
Frame FrameMethods<Frame>::drop_nulls(const ExprList& subset) const {
  // The literal stands for a subset that matches no column.
  std::vector<ExprPtr> tests{make_literal(true)};
  for (const ExprPtr& columns : subset.nodes()) {
    tests.push_back(make_expr("is_not_null", {columns}));
  }
  return filter(Expr(make_expr("all_horizontal", std::move(tests))));
}

template <typename Frame>
Frame FrameMethods<Frame>::unique(const UniqueOptions& options) const {
  return then("unique", {{"subset", options.subset ? Option(options.subset->nodes()) : Option()},
                         {"keep", options.keep},
                         {"maintain_order", options.maintain_order}});
}

template <typename Frame>
Frame FrameMethods<Frame>::slice(int64_t offset, std::optional<size_t> length) const {
  if constexpr (std::is_same_v<Frame, DataFrame>) {
    return self().slice_table(offset, length);
  } else {
    return then("slice",
                {{"offset", offset}, {"length", length ? Option(saturated(*length)) : Option()}});
  }
}

template <typename Frame>
Frame FrameMethods<Frame>::tail(size_t count) const {
  return count == 0 ? slice(0, 0) : slice(-saturated(count));
}

template <typename Frame>
Frame FrameMethods<Frame>::sort(const ExprList& by, const SortOptions& options) const {
  return then("sort", {{"by", by.nodes()},
                       {"descending", flag_list(options.descending)},
                       {"nulls_last", flag_list(options.nulls_last)}});
}

template <typename Frame>
Frame FrameMethods<Frame>::top_k(size_t k, const ExprList& by, const KeyFlags& reverse) const {
  return then("top_k", {{"k", saturated(k)}, {"by", by.nodes()}, {"reverse", flag_list(reverse)}});
}

template <typename Frame>
Frame FrameMethods<Frame>::bottom_k(size_t k, const ExprList& by, const KeyFlags& reverse) const {
  return then("top_k",
              {{"k", saturated(k)}, {"by", by.nodes()}, {"reverse", flag_list(reverse, true)}});
}

template <typename Frame>
GroupBy<Frame> FrameMethods<Frame>::group_by(const ExprList& keys, bool maintain_order) const {
  return {self().plan(), keys, maintain_order};
}

template <typename Frame>
Frame FrameMethods<Frame>::join(const Frame& other, const JoinOptions& options) const {
  const ExprList& keys = options.on.nodes().empty() ? options.left_on : options.on;
  return Frame::from_plan(make_join(self().plan(), other.plan(),
                                    {{"on", options.on.nodes()},
                                     {"left_on", options.left_on.nodes()},
                                     {"right_on", options.right_on.nodes()},
                                     {"how", options.how},
                                     {"suffix", options.suffix},
                                     {"validate", options.validate},
                                     {"nulls_equal", options.nulls_equal},
                                     {"coalesce", options.coalesce},
                                     {"maintain_order", options.maintain_order},
                                     {"build_side", options.build_side},
                                     {"indicator", options.indicator}},
                                    keys.place()));
}

template <typename Frame>
Frame FrameMethods<Frame>::match_to_schema(const Schema& schema,
                                           const MatchOptions& options) const {
  return Frame::from_plan(composed::match_to_schema(self().plan(), schema, options));
}

template <typename Frame>
Frame FrameMethods<Frame>::unnest(const ExprList& columns,
                                  const std::optional<std::string>& separator,
                                  bool recursive) const {
  return Frame::from_plan(composed::unnest(self().plan(), columns, separator, recursive));
}

template <typename Frame>
Frame FrameMethods<Frame>::summary() const {
  return Frame::from_plan(composed::summary(self().plan()));
}

template <typename Frame>
Frame FrameMethods<Frame>::compare(const Frame& other, const std::vector<std::string>& on) const {
  return Frame::from_plan(composed::compare(self().plan(), other.plan(), on));
}

template <typename Frame>
Frame FrameMethods<Frame>::unpivot(const UnpivotOptions& options) const {
  return Frame::from_plan(composed::unpivot(self().plan(), options));
}

template <typename Frame>
Frame FrameMethods<Frame>::fill_null(const Expr& value, bool matches_supertype) const {
  return Frame::from_plan(composed::fill_null(self().plan(), value, matches_supertype));
}

template <typename Frame>
Frame FrameMethods<Frame>::fill_nan(const Expr& value) const {
  return Frame::from_plan(composed::fill_nan(self().plan(), value));
}

template <typename Frame>
Frame FrameMethods<Frame>::drop_nans(const ExprList& subset) const {
  return Frame::from_plan(composed::drop_nans(self().plan(), subset));
}

template <typename Frame>
Frame FrameMethods<Frame>::gather_every(size_t step, size_t offset) const {
  return Frame::from_plan(composed::gather_every(self().plan(), step, offset));
}

template <typename Frame>
Frame FrameMethods<Frame>::update(const Frame& other, const UpdateOptions& options) const {
  return Frame::from_plan(composed::update(self().plan(), other.plan(), options));
}

template <typename Frame>
Frame FrameMethods<Frame>::reduce(const std::string& function, const Options& options,
                                  const std::vector<Expr>& arguments) const {
  return Frame::from_plan(composed::reduce(self().plan(), function, options, arguments));
}

template class FrameMethods<LazyFrame>;
template class FrameMethods<DataFrame>;

LazyFrame LazyFrame::gather(const LazyFrame& indices, bool null_on_oob) const {
  return from_plan(composed::gather(plan_, indices.plan_, null_on_oob));
}

}  // namespace frazil
