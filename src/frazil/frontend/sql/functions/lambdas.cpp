// Functions that take a lambda.
//
// The lambda is the option `body`, in which make_argument(i) is first each of its parameters and
// then each value that it reads from the row. Those values are the call's last `captured`
// arguments.
#include <algorithm>
#include <numeric>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/evaluator.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/supertype.h"
#include "frazil/syntax/rewriting.h"

namespace frazil::sql_frontend {
namespace {

// The body over `parameters`, in which what it captured is the call's arguments from `first` on.
ExprPtr body_over(const SqlCall& call, const std::vector<ExprPtr>& parameters, size_t least) {
  const auto count = static_cast<size_t>(call.options().get_or<int64_t>("width", 0));
  if (!call.options().has("body") || count < least || count > parameters.size()) {
    fail<SQLSyntaxError>("the second argument of {} must be a lambda of {} or {} parameters",
                         call.name(), least, parameters.size());
  }
  const size_t first = call.size() - static_cast<size_t>(call.options().get<int64_t>("captured"));
  return substitute(call.options().get<ExprPtr>("body"), [&](const ExprPtr& node) -> ExprPtr {
    if (node->name != "argument") return nullptr;
    const auto index = static_cast<size_t>(node->options.get<int64_t>("index"));
    return index < count ? parameters[index] : make_argument(first + index - count);
  });
}

// It has a value for each element, even if it reads none.
ExprPtr body_for_elements(const SqlCall& call) {
  const ExprPtr always = op("is_not_null", {op("is_null", {make_element()})});
  const ExprPtr body = body_over(call, {make_element(), cast(op("cum_count", {always}), Int64)}, 1);
  if (call.size() != 2 + static_cast<size_t>(call.options().get<int64_t>("captured")))
    fail<SQLSyntaxError>("{} takes a list and a lambda", call.name());
  return root_names(body).empty() ? op("keep_where", {body, always}) : body;
}

ExprPtr expand_transform(const SqlCall& call) {
  return make_expr("list.eval", call.arguments(), {{"expr", body_for_elements(call)}});
}

ExprPtr expand_filter(const SqlCall& call) {
  const ExprPtr kept = op("filter", {make_element(), cast(body_for_elements(call), Boolean)});
  return make_expr("list.eval", call.arguments(), {{"expr", kept}});
}

// "sql_reduce" takes the lists, the first results and then other values. Its option `step` gives
// the next result: there, the first three columns are the element, the result so far and the
// position.
struct Reducer {
  Column operator()(Columns columns) const {
    const Segmented elements = segments_of(columns[0]);
    // With the longest lists first, the rows that go on are always the first.
    Vector<uint32_t> order(columns[0].size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(),
                             [&](uint32_t row) { return elements.length(row); });
    Vector<uint32_t> places(order.size());
    for (size_t i = 0; i < order.size(); ++i) places[order[i]] = static_cast<uint32_t>(i);
    const Indices rows = std::move(order);
    std::vector<ColumnId> ids(columns.size() + 1);
    std::iota(ids.begin(), ids.end(), 0);
    Evaluator evaluator(ids, {&step, 1});
    Batch state{rows.size(), {Column(), gather(columns[1], rows), Column()}};
    for (const Column& other : columns.subspan(2)) state.columns.push_back(take(other, rows));
    std::vector<Column> finished;
    for (size_t position = 0; state.rows > 0; ++position) {
      check_stop();
      Vector<uint32_t> next;
      for (size_t i = 0; i < state.rows && elements.length(rows[i]) > position; ++i)
        next.push_back(static_cast<uint32_t>(elements.start(rows[i]) + position));
      const size_t count = next.size();
      if (count < state.rows)
        finished.push_back(compact(state.columns[1].slice(count, state.rows - count)));
      if (count == 0) break;
      state.rows = count;
      state.columns[0] = gather(elements.values, std::move(next));
      state.columns[2] =
          Column::constant(Scalar(static_cast<int64_t>(position + 1)).column(), count);
      for (Column& column : state.columns) column = column.slice(0, count);
      state.columns[1] = compact(evaluator.run(state).columns[0]);
    }
    std::ranges::reverse(finished);
    return gather(concat_columns(step->type, finished), std::move(places));
  }

  BoundPtr step;
};

Binding bind_reduce(const Call& call) {
  if (call.type().id() != TypeId::List) call.refuse();
  const auto bind_step = [&](const DataType& result) {
    Scope scope;
    const auto add = [&](const DataType& type) {
      const auto id = static_cast<ColumnId>(scope.ids.size());
      scope.add({std::to_string(id), type}, id);
    };
    for (const DataType& type : {call.type().inner(), result, Int64}) add(type);
    for (const Argument& other : call.arguments.subspan(2)) add(other.type);
    const ExprPtr step = call.options.get<ExprPtr>("step");
    return bind_expressions({&step, 1}, scope).at(0).value;
  };
  // The result has a type that holds both the first result and the second.
  const DataType second = bind_step(call.type(1))->type;
  const DataType type = supertype(call.type(1), second).value_or(second);
  std::vector<DataType> casts;
  for (const Argument& argument : call.arguments)
    casts.push_back(casts.size() == 1 ? type : argument.type);
  return {type, Elementwise(Reducer{cast_to(bind_step(type), type)}), casts, /*fallible=*/true};
}

const FunctionFamily kKernels([](Registry& registry) {
  registry.add("sql_reduce", {2, Arity::kUnlimited}, bind_reduce,
               {.options = {required("step", OptionKind::Expression)}, .properties = kInternal});
});

// Without a first result, the first element is that.
ExprPtr expand_reduce(const SqlCall& call) {
  const auto captured = static_cast<size_t>(call.options().get<int64_t>("captured"));
  const bool has_first = call.size() == 3 + captured;
  const ExprPtr position = op("add", {make_column("2"), has_first ? 0 : 1});
  const ExprPtr body = body_over(call, {make_column("1"), make_column("0"), position}, 2);
  if (call.size() > 3 + captured) fail<SQLSyntaxError>("{} has too many arguments", call.name());
  const size_t first = call.size() - captured;
  const ExprPtr step = substitute(body, [&](const ExprPtr& node) -> ExprPtr {
    if (node->name != "argument") return nullptr;
    const auto index = static_cast<size_t>(node->options.get<int64_t>("index"));
    return call.constant(index) ? make_literal(*call.constant(index), call.is_bare_number(index))
                                : make_column(std::to_string(index - first + 3));
  });
  std::vector<ExprPtr> arguments{has_first ? call[0] : formula("a[2:]", {call[0]}),
                                 has_first ? call[2] : op("list.first", {call[0]})};
  for (size_t i = first; i < call.size(); ++i) arguments.push_back(call[i]);
  return when(op("is_not_null", {call[0]}), make_expr("sql_reduce", arguments, {{"step", step}}),
              literal({}));
}

const SqlFamily kFamily("Lists", {
                                     {"list_transform,list_apply,array_transform,array_apply,apply",
                                      Arity::variadic(2), "list, lambda x[, position]: value",
                                      "The value for each element. Also `x -> value`.",
                                      taking({kList, kAnything}, expand_transform)},
                                     {"list_filter,array_filter,filter", Arity::variadic(2),
                                      "list, lambda x[, position]: condition",
                                      "The elements for which it is true.",
                                      taking({kList, kAnything}, expand_filter)},
                                     {"list_reduce,array_reduce,reduce", Arity::variadic(2),
                                      "list, lambda result, x[, position]: value[, first]",
                                      "The last result, after taking in each element.",
                                      taking({kList, kAnything}, expand_reduce)},
                                 });

}  // namespace
}  // namespace frazil::sql_frontend
