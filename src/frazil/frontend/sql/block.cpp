#include "frazil/frontend/sql/block.h"

#include "frazil/frontend/sql/binder.h"
#include "frazil/frontend/sql/trees.h"
#include "frazil/frontend/sql/type_names.h"
#include "frazil/plan/predicates.h"

namespace frazil::sql_frontend {
namespace {

using Kind = Expression::Kind;
using Use = Subquery::Use;

constexpr size_t kMaxIndicatorKeys = 63;

// Sets a variable for as long as it lives.
template <typename T>
class Temporarily {
 public:
  Temporarily(T& variable, T value) : variable_(variable), old_(std::exchange(variable, value)) {}
  ~Temporarily() { variable_ = old_; }
  Temporarily(const Temporarily&) = delete;
  Temporarily& operator=(const Temporarily&) = delete;

 private:
  T& variable_;
  T old_;
};

bool is_call_of(const Expression& expression, std::string_view name) {
  return expression.kind == Kind::Call && expression.name == name;
}

}  // namespace

// Binds each part of a node at once, so that an error points to the part that caused it.
class Block::PartBinder final : public Translator {
 public:
  explicit PartBinder(Block& block) : Translator(block.binder_.environment()), block_(block) {}

  ExprPtr part(const Expression& expression) override { return argument(block_.bind(expression)); }

  ExprPtr part_for_each_row(const Expression& expression) override {
    Named value = block_.bind(expression);
    if (!columns_of(value.value).empty()) return argument(std::move(value));
    return argument(block_.await(block_.clause_->windows, value, value.value->type));
  }

  Named bound(const ExprPtr& expression) const { return bind_over(expression, arguments_); }

  // A refusal from within the function's expansion is put under the name that the user wrote.
  Named bind_scalar(const Expression& call) {
    const ExprPtr expression = translate(call);
    try {
      return bound(expression);
    } catch (const InvalidOperationError& error) {
      const std::string_view cause = error.what();
      if (function_of(call).summary.empty() || cause.starts_with("`" + call.name + "`")) throw;
      fail<InvalidOperationError>("`{}` does not take these arguments: {}", call.name, cause);
    }
  }

 private:
  ExprPtr argument(Named value) {
    arguments_.push_back(std::move(value));
    return make_argument(arguments_.size() - 1);
  }

  Block& block_;
  std::vector<Named> arguments_;
};

Block::Block(Binder& binder, Block* outer, std::vector<NamedColumn> columns)
    : columns(std::move(columns)), binder_(binder), plan_(binder.plan()), outer_(outer) {}

Named Block::bind(const Expression& expression, Clause& clause) {
  const Temporarily<Clause*> current(clause_, &clause);
  return bind(expression);
}

Named Block::bind_item(size_t position, Clause& clause) {
  if (const auto known = clause.aliases.find(position); known != clause.aliases.end())
    return known->second;
  items_underway_.push_back(position);
  Named value = bind(*items[position].value, clause);
  items_underway_.pop_back();
  if (items[position].alias) value.name = *items[position].alias;
  return clause.aliases[position] = value;
}

std::vector<BoundPtr> Block::bind_condition(const Expression& condition, Clause& clause,
                                            bool filters) {
  const Temporarily<Clause*> current(clause_, &clause);
  std::vector<BoundPtr> predicates;
  for (std::vector<const Expression*> pending{&condition}; !pending.empty();) {
    const Expression& term = *pending.back();
    pending.pop_back();
    const bool is_key = key_matching(term).has_value();
    if (!is_key && is_call_of(term, "and")) {
      for (size_t i = term.arguments.size(); i-- > 0;) pending.push_back(term.arguments[i].get());
      continue;
    }
    const Expression* test = &term;
    bool is_negated = false;
    for (; is_call_of(*test, "not"); is_negated = !is_negated) test = test->arguments[0].get();
    if (filters && !is_key && (test->kind == Kind::Exists || test->kind == Kind::Any) &&
        !key_matching(*test)) {
      pointing_errors_to(
          test->span, [&] { bind_subquery(*test, is_negated ? Use::KeepsFalse : Use::KeepsTrue); });
      continue;
    }
    const BoundPtr value = bind(term).value;
    if (value->type != Boolean && !value->type.is_null()) {
      fail_at<InvalidOperationError>(term.span,
                                     "the condition of {} must be BOOLEAN, but this is {}",
                                     clause.name, type_name(value->type));
    }
    std::ranges::move(conjuncts_of(cast_to(value, Boolean)), std::back_inserter(predicates));
  }
  return predicates;
}

bool Block::settle_grouping(bool has_group_clause) {
  const bool is_grouped = has_group_clause || !grouping.aggregates.empty();
  if (is_grouped && ungrouped_) {
    fail_at(ungrouped_->span,
            "'{}' should participate in the GROUP BY clause or an aggregate function",
            ungrouped_->name);
  }
  return is_grouped;
}

// A constant is a key only where it is the very item that GROUP BY names.
std::optional<size_t> Block::key_matching(const Expression& expression) {
  if (!clause_->is_after_grouping) return std::nullopt;
  for (size_t i = 0; i < grouping.keys.size(); ++i) {
    const Grouping::Key& key = grouping.keys[i];
    if (key.value->is_literal() ? key.syntax.get() == &expression
                                : is_same(*key.syntax, expression))
      return i;
  }
  return std::nullopt;
}

Named Block::bind(const Expression& expression) {
  const Binder::Descent descent(binder_, expression.span);
  if (const std::optional<size_t> key = key_matching(expression)) {
    const ColumnId id = grouping.keys[*key].result;
    const std::string& name = grouping.keys[*key].name;
    return {bound_column(id, {name, plan_.field(id).type}), name, name};
  }
  return pointing_errors_to(expression.span, [&] { return bind_node(expression); });
}

Named Block::bind_node(const Expression& expression) {
  switch (expression.kind) {
    case Kind::Literal:
    case Kind::Parameter: return bind_over(expression.value, {});
    case Kind::Name:
    case Kind::Column: return bind_name(expression);
    case Kind::Call:
    case Kind::Row:
    case Kind::Interval: return bind_call(expression);
    case Kind::Subquery:
    case Kind::Exists:
    case Kind::Any: return bind_subquery(expression, Use::Value);
    case Kind::Star:
    case Kind::Lambda: break;
  }
  fail_at(expression.span, "this is not allowed in {}", clause_->name);
}

Named Block::await(std::vector<Definition>& waiting, const Named& value, const DataType& type) {
  waiting.push_back({plan_.add_column({value.name, type}), value.value});
  return {plan_.column(waiting.back().id), value.name, value.root};
}

Named Block::bind_call(const Expression& call) {
  if (is_call_of(call, "grouping") || is_call_of(call, "grouping_id")) return bind_indicator(call);
  if (is_aggregate(call)) return owner_of(call).bind_aggregate(call);
  const bool is_unnest = function_of(call).traits.kind == SqlTraits::Kind::Unnest;
  if ((call.window || is_unnest) && !clause_->allows_windows) {
    fail_at(call.span, "{} is not allowed in {}", is_unnest ? "UNNEST" : "a window function",
            clause_->name);
  }
  if (is_unnest) return bind_unnest(call);
  const Named value = PartBinder(*this).bind_scalar(call);
  return value.value->elementwise ? value : await(clause_->windows, value, value.value->type);
}

Named Block::bind_aggregate(const Expression& call) {
  // A subquery in FROM can aggregate the columns of a table to its left, before any clause is
  // bound.
  if (clause_ == nullptr) fail_at(call.span, "aggregate functions are not allowed in FROM");
  if (clause_ == &before_grouping && is_within_aggregate_)
    fail_at(call.span, "aggregate function calls cannot be nested");
  if (!clause_->is_after_grouping)
    fail_at(call.span, "aggregate functions are not allowed in {}", clause_->name);
  const Temporarily<Clause*> current(clause_, &before_grouping);
  const Temporarily<bool> within(is_within_aggregate_, true);
  PartBinder parts(*this);
  const Named value = parts.bound(parts.translate(call));
  return await(grouping.aggregates, value, value.value->type);
}

Named Block::bind_indicator(const Expression& call) {
  if (call.arguments.empty() || call.arguments.size() > kMaxIndicatorKeys)
    fail_at(call.span, "GROUPING takes 1 to {} keys", kMaxIndicatorKeys);
  Grouping::Indicator indicator{{}, plan_.add_column({"grouping", Int64})};
  std::string names;
  for (const ExpressionPtr& argument : call.arguments) {
    const std::optional<size_t> item = aliased_item(*argument);
    const std::optional<size_t> key = key_matching(item ? *items[*item].value : *argument);
    if (!key) fail_at(argument->span, "the arguments of GROUPING must be keys of GROUP BY");
    indicator.keys.push_back(*key);
    names += fmt::format("{}{}", names.empty() ? "" : ", ", argument->span.view());
  }
  grouping.indicators.push_back(indicator);
  return {plan_.column(indicator.result), fmt::format("{}({})", call.name, names)};
}

Named Block::bind_unnest(const Expression& call) {
  Named lists = bind(*call.arguments[0]);
  lists.value = as_list(lists.value);
  return await(clause_->unnests, lists, lists.value->type.inner());
}

Named Block::bind_subquery(const Expression& expression, Use use) {
  std::vector<Named> operands;
  for (const ExpressionPtr& operand : expression.arguments) operands.push_back(bind(*operand));
  const BoundTable table = binder_.bind_query(*expression.query, this);
  Subquery subquery{expression.kind == Kind::Subquery ? Subquery::Kind::Scalar
                    : expression.kind == Kind::Exists ? Subquery::Kind::Exists
                                                      : Subquery::Kind::Any,
                    table.node,
                    {},
                    values_of(operands),
                    {},
                    use};
  for (const NamedColumn& column : table.columns) subquery.columns.push_back(column.id);
  const size_t wanted = std::max<size_t>(operands.size(), 1);
  if (expression.kind != Kind::Exists && table.columns.size() != wanted) {
    fail_at(expression.query->span, "this subquery returns {} columns, but {} {} needed",
            table.columns.size(), wanted, wanted == 1 ? "is" : "are");
  }
  if (operands.size() > 1 && expression.name != "=")
    fail_at<NotImplementedError>(expression.span,
                                 "rows can be compared with a subquery only by IN");
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::array sides{operands[i], Named{plan_.column(subquery.columns[i]), ""}};
    subquery.comparisons.push_back(
        bind_over(sql_call(expression.name, {make_argument(0), make_argument(1)}), sides).value);
  }
  if (expression.name == "array") {
    BoundPtr list = frazil::bind_call("implode", {plan_.column(subquery.columns[0])});
    aggregate(plan_, subquery.tree, {}, {&list, 1});
    subquery.columns = {list->column};
  }
  subquery.result = expression.kind == Kind::Subquery ? subquery.columns[0]
                                                      : plan_.add_column({"subquery", Boolean});
  clause_->subqueries.push_back(subquery);
  return {plan_.column(subquery.result), "literal"};
}

}  // namespace frazil::sql_frontend
