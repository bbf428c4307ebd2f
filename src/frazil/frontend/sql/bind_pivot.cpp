// PIVOT, as a grouping with a filtered aggregate for each value; UNPIVOT, as an unnest.
#include "frazil/column/format_value.h"
#include "frazil/frontend/sql/binder.h"
#include "frazil/frontend/sql/trees.h"

namespace frazil::sql_frontend {
namespace {

using Kind = Expression::Kind;

// A copy in which each aggregate sees only the rows that pass `test`.
ExpressionPtr filtered_by(const Expression& expression, const ExpressionPtr& test) {
  const auto copy = std::make_shared<Expression>(expression);
  if (is_aggregate(expression)) {
    copy->filter = expression.filter ? call_at(test->span, "and", {test, expression.filter}) : test;
    return copy;
  }
  for (ExpressionPtr& argument : copy->arguments) argument = filtered_by(*argument, test);
  return copy;
}

// The columns that neither the key nor an aggregate reads.
Expressions unread_columns(const Pivot& pivot, std::span<const NamedColumn> columns,
                           const Span& span) {
  std::vector<bool> is_read(columns.size());
  const auto note = [&](const Expression& part) {
    if (part.kind != Kind::Name) return false;
    auto position = part.path.size() > 1
                        ? find_column(columns, part.path[0], {part.path[1], part.span})
                        : std::nullopt;
    is_read[position ? *position : require_column(columns, "", {part.path[0], part.span})] = true;
    return false;
  };
  find_part(*pivot.key, note);
  for (const Aliased& aggregate : pivot.aggregates) find_part(*aggregate.value, note);
  Expressions unread;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!is_read[i] && !columns[i].needs_qualifier) unread.push_back(column_at(i, span));
  }
  return unread;
}

std::string label_of(const Scalar& value) {
  if (value.is_null()) return "null";
  return value.type() == String ? value.as_string() : format_value(value.column(), 0);
}

}  // namespace

BoundTable Binder::bind_pivot(const TableRef& reference, Block* outer) {
  const Pivot& pivot = *reference.pivot;
  BoundTable input = bind_table(*reference.first, outer);
  Query query{Query::Kind::Select, reference.span};
  GroupBy& groups = query.group_by.emplace();
  groups.keys = pivot.group_by.value_or(unread_columns(pivot, input.columns, reference.span));
  groups.sets.emplace_back();
  for (const ExpressionPtr& key : groups.keys) {
    groups.sets[0].push_back(query.items.size());
    query.items.push_back({key});
  }
  for (const auto& [value, alias] : pivot.values) {
    const std::string label = alias ? alias->name : label_of(constant(*value, "PIVOT"));
    const ExpressionPtr test = call_at(pivot.key->span, "<=>", {pivot.key, value});
    for (const auto& [aggregate, suffix] : pivot.aggregates) {
      std::string name = label;
      if (suffix || pivot.aggregates.size() > 1)
        name += "_" + (suffix ? suffix->name : std::string(aggregate->span.view()));
      query.items.push_back({filtered_by(*aggregate, test), Identifier{name, value->span}});
    }
  }
  return bind_select(query, std::move(input), outer);
}

// The rows come one column after another, as in the frame method.
BoundTable Binder::bind_unpivot(const TableRef& reference, Block* outer) {
  const Pivot& pivot = *reference.pivot;
  if (pivot.key->kind != Kind::Name) fail_at(pivot.key->span, "a name is needed here");
  BoundTable input = bind_table(*reference.first, outer);
  Block block(*this, outer, input.columns);
  block.items = expand_stars(pivot.values, plan_, input.columns);
  Clause clause{"UNPIVOT"};
  std::vector<Named> values;
  for (size_t i = 0; i < block.items.size(); ++i) values.push_back(block.bind_item(i, clause));
  if (values.empty()) fail_at(reference.span, "UNPIVOT needs a column");
  clause.apply(plan_, input.node);
  const std::vector<ColumnId> read = columns_of(values_of(values));
  std::erase_if(input.columns, [&](const NamedColumn& column) {
    return column.needs_qualifier || std::ranges::count(read, column.id) > 0;
  });
  std::vector<BoundTable> parts;
  for (const Named& named : values) {
    ColumnMap ids;
    BoundTable& part = parts.emplace_back(
        BoundTable{copy_of(plan_, input.node, ids), input.columns, input.is_unordered});
    for (NamedColumn& column : part.columns) column.id = ids.at(column.id);
    const BoundPtr value = rename_columns(named.value, ids);
    if (!pivot.keeps_nulls) add_filter(plan_, part.node, {bind_call("is_not_null", {value})});
    part.columns.push_back(
        {"", pivot.key->path[0], define(plan_, part.node, bound_literal(named.name))});
    part.columns.push_back({"", pivot.value_name, define(plan_, part.node, value)});
  }
  return pointing_errors_to(reference.span, [&] { return stack_tables(plan_, parts); });
}

}  // namespace frazil::sql_frontend
