// "list.eval", "list.agg" and "arr.eval": the option `expr` run with each list as a segment.
// "cumulative_eval" runs it on the rows up to each row.
//
// In it, the column "" holds the elements, and make_argument(i) is the row's value of argument i.
// The result is null where the list is, or one of the next `needed` arguments.
#include "frazil/column/batch.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/overflow.h"
#include "frazil/expr/rolling.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/piecewise.h"
#include "frazil/function/segments.h"
#include "frazil/function/window/window_bounds.h"
#include "frazil/syntax/rewriting.h"

namespace frazil {
namespace {

constexpr ColumnId kElements = 0;
constexpr ColumnId kPositions = 1;
// A list that is the same for all rows is copied for each, but only up to this many elements at
// once.
constexpr size_t kMostCopiedElements = size_t{1} << 18;

// One value for each segment. Its kernel is put in by with_row_values.
Binding bind_row_value(const Call& call) {
  return {call.options.get<DataType>("dtype"),
          WholeSegment{ResultLength::One, [](Segments) -> Segmented { FRAZIL_UNREACHABLE(); }}};
}

BoundPtr with_row_values(const BoundPtr& inner, Columns rows) {
  return replace_nodes(inner, [&](const BoundPtr& node) -> BoundPtr {
    if (!node->is_call(FunctionId::RowValue)) return nullptr;
    const Column& values = rows[node->options.get<int64_t>("index")];
    auto copy = std::make_shared<Bound>(*node);
    copy->implementation =
        std::make_shared<Bound::Implementation>(Bound::Implementation{WholeSegment{
            ResultLength::One, [values](Segments) { return one_for_each_segment(values); }}});
    return copy;
  });
}

BoundPtr bind_inner(const Call& call, const DataType& element) {
  const ExprPtr inner =
      substitute(call.options.get<ExprPtr>("expr"), [&](const ExprPtr& node) -> ExprPtr {
        if (node->name != "argument") return nullptr;
        const auto index = static_cast<size_t>(node->options.get<int64_t>("index"));
        if (index >= call.arguments.size())
          fail<InvalidOperationError>("there is no argument {}", index);
        const Argument& outer = call.arguments[index];
        if (outer.literal) return make_literal(*outer.literal, outer.untyped);
        return make_expr("alias",
                         {make_expr("row_value", {}, {{"index", index}, {"dtype", outer.type}})},
                         {{"name", outer.name}});
      });
  Scope scope;
  scope.add({"", element}, kElements);
  std::vector<Named> bound = bind_expressions({&inner, 1}, scope);
  if (bound.size() != 1) {
    fail<InvalidOperationError>("the expression of `{}` must give one column, not {}", call.name,
                                bound.size());
  }
  return bound[0].value;
}

BoundPtr for_each_element(const BoundPtr& constant, const DataType& lists) {
  const BoundPtr elements = bound_column(kElements, {"", lists.inner()});
  const BoundPtr always = bind_call("is_not_null", {bind_call("is_null", {elements})});
  return bind_call("keep_where", {constant, always});
}

Column in_bounded_pieces(Columns columns, const DataType& type, const Elementwise& kernel) {
  size_t copied = 0;
  for (const Column& column : columns) {
    if (column.is_constant() && is_list_like(column.type()))
      copied += column.base().elements_at(0).size();
  }
  const size_t rows = columns[0].size();
  if (copied * rows <= kMostCopiedElements) return kernel(columns);
  const Batch all{rows, {columns.begin(), columns.end()}};
  const size_t step = divide_up(kMostCopiedElements, copied);
  std::vector<Column> pieces;
  for (size_t first = 0; first < rows; first += step) {
    pieces.push_back(compact(kernel(all.slice(first, std::min(step, rows - first)).columns)));
  }
  return concat_columns(type, pieces);
}

Binding bind_evaluation(const Call& call) {
  if (!is_list_like(call.type()) && call.type().id() != TypeId::Map) call.refuse();
  const BoundPtr written = bind_inner(call, call.type().inner());
  const bool is_constant = written->is_literal() && call.name == "list.eval";
  const BoundPtr inner = is_constant ? for_each_element(written, call.type()) : written;
  const bool is_scalar = call.name == "list.agg" && inner->length == ResultLength::One;
  DataType type = is_scalar ? inner->type : List(inner->type);
  if (call.name == "arr.eval") {
    require_container(call);
    if (inner->length != ResultLength::Same) {
      fail<InvalidOperationError>(
          "`arr.eval` needs an expression that keeps the length: set `as_list`");
    }
    type = Array(inner->type, call.type().array_size());
  }
  const auto is_known = [](const Argument& argument) { return argument.literal.has_value(); };
  const bool reads_rows = !std::ranges::all_of(call.arguments.subspan(1), is_known);
  const auto evaluate = [=](Columns rows) {
    if (rows[0].size() == 0) return Column::empty(type);
    const Segmented elements = segments_of(rows[0]);
    const BoundPtr expression = reads_rows ? with_row_values(inner, rows) : inner;
    const Segmented result =
        evaluate_segments({&expression, 1}, {{kElements, elements.values}}, elements.offsets)[0];
    return is_scalar ? result.values : lists_of(result, type);
  };
  const size_t needed =
      std::min<size_t>(call.options.get<int64_t>("needed"), call.arguments.size() - 1);
  const Elementwise kernel = [=](Columns columns) {
    return on_valid_rows(columns.first(reads_rows ? columns.size() : 1),
                         joint_validity(columns.first(1 + needed)), evaluate);
  };
  Binding binding{type, [=](Columns columns) { return in_bounded_pieces(columns, type, kernel); }};
  binding.fallible = inner->fallible || inner->length == ResultLength::Changed;
  return binding;
}

bool is_made_of_reductions(const BoundPtr& value) {
  bool holds = value->length == ResultLength::One;
  for_each_node({&value, 1}, [&](const BoundPtr& node) {
    if (node->elementwise) return false;
    if (node->as<Elementwise>() != nullptr) return true;
    holds = holds && node->as<Reduction>() != nullptr &&
            std::ranges::all_of(node->arguments, &Bound::elementwise);
    return false;
  });
  return holds;
}

// `cumulative_eval` as a window frame from the first row to each row.
ExprPtr make_growing_frames(const ExprPtr& written, size_t least) {
  const ExprPtr values = make_argument(0);
  const ExprPtr aggregate = substitute(written, [&](const ExprPtr& node) {
    return node->name == "col" || node->name == "selector" ? values : nullptr;
  });
  const ExprPtr ends = make_expr("add", {make_places(values), make_literal(1)});
  const ExprPtr zero = make_literal(int64_t{0});
  const ExprPtr is_enough =
      make_expr("ge", {make_expr("cum_count", {values}), make_literal(uint64_t{least})});
  return make_expr("keep_where",
                   {make_expr("framed", {aggregate, values, zero, ends, zero}), is_enough});
}

// Binds it as a rolling window with an unbounded start. That slides where the aggregate allows it,
// and otherwise holds only a few windows at once.
Binding bind_cumulative_eval(const Call& call) {
  const Options window{{"window_size", int64_t{1} << 32},
                       {"min_samples", call.options.get<int64_t>("min_samples")}};
  const Function& lists = Registry::instance().at("rolling_list");
  const size_t least = WindowPlan({lists.name, call.arguments, lists.read(window)}).min_samples();
  const BoundPtr inner = bind_inner(call, call.type());
  if (inner->length != ResultLength::One) {
    fail<InvalidOperationError>(
        "`cumulative_eval` needs an expression that gives one value: end it with an aggregation, "
        "such as `last` or `implode`");
  }
  // What may fail must not see the windows that have too few values.
  if (call.arguments.size() > 1 || !can_only_overflow(inner) || inner->is_literal()) {
    std::vector<ExprPtr> arguments = all_arguments(call);
    arguments[0] = make_expr("rolling_list", {arguments[0]}, window);
    return rewrite(make_expr("list.agg", arguments, {{"expr", call.options.get<ExprPtr>("expr")}}));
  }
  const BoundPtr rolled = bind_rolling(inner, bound_column(kPositions, {"", Int64}),
                                       {{"window_size", "4294967296i"}, {"min_samples", 0}});
  const BoundPtr seen = bind_call("cum_count", {bound_column(kElements, {"", call.type()})});
  const BoundPtr is_enough = bind_call("ge", {seen, bound_literal(static_cast<uint64_t>(least))});
  const BoundPtr result = bind_call("when", {is_enough, rolled, bound_literal(Scalar())});
  const Binding binding = fallible(for_each_row(result->type, [result](Segments in) {
    const Column positions =
        Column::of_values(Int64, positions_from(0, in[0].values.size()).buffer());
    const ColumnsById columns{{kElements, in[0].values}, {kPositions, positions}};
    return evaluate_segments({&result, 1}, columns, in[0].offsets)[0].values;
  }));
  if (!is_made_of_reductions(inner)) {
    return in_pieces(binding, {Piecewise::MustFit{"use only reductions in it, such as `sum` or "
                                                  "`last`, or a function such as `cum_sum`"}});
  }
  return restated(binding, [written = call.options.get<ExprPtr>("expr"), least] {
    return make_growing_frames(written, least);
  });
}

const FunctionFamily kFamily([](Registry& registry) {
  for (const char* name : {"list.eval", "list.agg", "arr.eval"}) {
    registry.add(name, {1, Arity::kUnlimited}, bind_evaluation,
                 {.options = {required("expr", OptionKind::Expression), {"needed", 0}}});
  }
  registry.add("cumulative_eval", {1, Arity::kUnlimited}, bind_cumulative_eval,
               {.options = {required("expr", OptionKind::Expression), {"min_samples", 1}}});
  registry.add(
      "row_value", 0, bind_row_value,
      {.options = {required("index", OptionKind::Integer), required("dtype", OptionKind::Type)},
       .properties = kInternal,
       .id = FunctionId::RowValue});
});

}  // namespace
}  // namespace frazil
