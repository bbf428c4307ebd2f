// "list.eval", "list.agg" and "arr.eval": the option `expr` run with each list as a segment.
//
// In it, the column "" holds the elements, and make_argument(i) is the row's value of argument i.
#include "frazil/expr/binder.h"
#include "frazil/expr/segment_evaluator.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/window/segments.h"
#include "frazil/syntax/rewriting.h"

namespace frazil {
namespace {

constexpr ColumnId kElements = 0;

// One value for each segment. Its kernel is put in by with_row_values.
Binding bind_row_value(const Call& call) {
  return {call.options.get<DataType>("dtype"),
          WholeSegment{ResultLength::One, [](Segments) -> Segmented { FRAZIL_UNREACHABLE(); }}};
}

BoundPtr with_row_values(const BoundPtr& inner, Columns rows) {
  return replace_nodes(inner, [&](const BoundPtr& node) -> BoundPtr {
    if (!node->is_call("row_value")) return nullptr;
    const Column& values = rows[node->options.get<int64_t>("index")];
    auto copy = std::make_shared<Bound>(*node);
    copy->implementation =
        std::make_shared<Bound::Implementation>(Bound::Implementation{WholeSegment{
            ResultLength::One, [values](Segments) { return one_for_each_segment(values); }}});
    return copy;
  });
}

BoundPtr bind_inner(const Call& call) {
  const ExprPtr inner =
      substitute(call.options.get<ExprPtr>("expr"), [&](const ExprPtr& node) -> ExprPtr {
        if (node->name != "argument") return nullptr;
        const auto index = static_cast<size_t>(node->options.get<int64_t>("index"));
        FRAZIL_CHECK(index < call.arguments.size());
        const Argument& outer = call.arguments[index];
        if (outer.literal) return make_literal(*outer.literal, outer.untyped);
        return make_expr("alias",
                         {make_expr("row_value", {}, {{"index", index}, {"dtype", outer.type}})},
                         {{"name", outer.name}});
      });
  Scope scope;
  scope.add({"", call.type().inner()}, kElements);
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

Binding bind_evaluation(const Call& call) {
  if (!is_list_like(call.type()) && call.type().id() != TypeId::Map) call.refuse();
  const BoundPtr written = bind_inner(call);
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
  Binding binding{type, [=](Columns columns) {
                    return on_valid_rows(columns.first(reads_rows ? columns.size() : 1),
                                         columns[0].row_validity(), evaluate);
                  }};
  binding.fallible = inner->fallible || inner->length == ResultLength::Changed;
  return binding;
}

const FunctionFamily kFamily([](Registry& registry) {
  for (const char* name : {"list.eval", "list.agg", "arr.eval"}) {
    registry.add(name, {1, Arity::kUnlimited}, bind_evaluation);
  }
  registry.add("row_value", 0, bind_row_value);
});

}  // namespace
}  // namespace frazil
