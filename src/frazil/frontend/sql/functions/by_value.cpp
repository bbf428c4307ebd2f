// "sql_by_value": a SQL call whose expansion depends on the value of an argument that is no
// constant, as in date_part(unit, day). The rows of a batch that share a value are evaluated
// together, with that value as a literal. Such arguments have few distinct values.
#include <map>
#include <numeric>

#include "frazil/column/gather.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/evaluator.h"
#include "frazil/frontend/sql/catalog.h"
#include "frazil/function/cast.h"
#include "frazil/function/scalar/kernel.h"

namespace frazil::sql_frontend {
namespace {

struct ByValue {
  // `rows` all have the same value of the argument.
  Column evaluate(Columns columns, const Indices& rows) const {
    std::vector<Named> operands;
    std::vector<ExprPtr> references;
    std::vector<ColumnId> ids;
    Batch batch{rows.size(), {}};
    for (const Argument& argument : arguments) {
      const auto id = static_cast<ColumnId>(ids.size());
      const auto value = id == index ? Scalar::at(columns[id], rows[0]) : argument.literal;
      operands.push_back({value ? bound_literal(*value) : bound_column(id, {"", argument.type}),
                          argument.name, "", argument.untyped});
      references.push_back(make_argument(id));
      ids.push_back(id);
      batch.columns.push_back(take(columns[id], rows));
    }
    const BoundPtr result =
        cast_to(bind_over(sql_call(function, references), operands).value, type);
    return Evaluator(ids, {&result, 1}).run(batch).columns[0];
  }

  Column operator()(Columns columns) const {
    const Column keys = flatten(cast_column(columns[index], String));
    std::map<std::string_view, Vector<uint32_t>> groups;
    for (size_t row = 0; row < keys.size(); ++row) {
      if (keys.is_valid(row)) groups[keys.string_at(row)].push_back(static_cast<uint32_t>(row));
    }
    std::vector<Column> pieces{Column::nulls(type, 1)};
    Vector<uint32_t> places(keys.size(), 0);
    uint32_t next = 1;
    for (auto& [key, rows] : groups) {
      for (const uint32_t row : rows) places[row] = next++;
      pieces.push_back(evaluate(columns, std::move(rows)));
    }
    return gather(concat_columns(type, pieces), std::move(places));
  }

  std::string function;
  std::vector<Argument> arguments;
  size_t index;
  DataType type;
};

Binding bind_by_value(const Call& call) {
  const ByValue kernel{call.options.get<std::string>("function_name"),
                       {call.arguments.begin(), call.arguments.end()},
                       static_cast<size_t>(call.options.get<int64_t>("index")),
                       call.options.get<DataType>("dtype")};
  if (kernel.index >= call.arguments.size()) call.refuse();
  return {.type = kernel.type, .implementation = Elementwise(kernel), .fallible = true};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add(
      "sql_by_value", {1, Arity::kUnlimited}, bind_by_value,
      {.options = {required("function_name", OptionKind::Text),
                   required("index", OptionKind::Integer), required("dtype", OptionKind::Type)},
       .properties = kInternal});
});

}  // namespace
}  // namespace frazil::sql_frontend
