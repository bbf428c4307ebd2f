// The items of a FROM clause.
#include "frazil/frontend/sql/binder.h"
#include "frazil/frontend/sql/range_source.h"
#include "frazil/frontend/sql/trees.h"

namespace frazil::sql_frontend {

BoundTable Binder::bind_table(const TableRef& reference, Block* outer) {
  using Kind = TableRef::Kind;
  const Descent descent(*this, reference.span);
  BoundTable table;
  switch (reference.kind) {
    case Kind::Name: table = read_table(reference); break;
    case Kind::Subquery: table = bind_query(*reference.query, outer); break;
    case Kind::Pivot: table = bind_pivot(reference, outer); break;
    case Kind::Unpivot: table = bind_unpivot(reference, outer); break;
    case Kind::File: fail_at<SQLInterfaceError>(reference.span, "a file cannot be read here");
    case Kind::Function:
      table =
          pointing_errors_to(reference.span, [&] { return bind_table_function(reference, outer); });
      break;
    case Kind::Joined:
      table = bind_table(*reference.first, outer);
      for (const JoinClause& join : reference.joins)
        table =
            pointing_errors_to(join.span, [&] { return bind_join(std::move(table), join, outer); });
      break;
  }
  apply_column_aliases(table, reference.column_aliases);
  if (reference.kind != Kind::Joined || !reference.alias.empty()) {
    std::erase_if(table.columns, std::mem_fn(&NamedColumn::needs_qualifier));
    make_names_unique(table.columns);
    ColumnSet ids;
    for (NamedColumn& column : table.columns) {
      column.table = reference.alias.empty() ? reference.name : reference.alias;
      // Two names for one value are still two keys to GROUPING SETS, so each needs its own id.
      if (ids.insert(column.id).second) continue;
      const BoundPtr value = plan_.column(column.id);
      define_as(plan_, table.node, column.id = plan_.add_column({column.name, value->type}), value);
    }
  }
  if (reference.sample) take_sample(*reference.sample, table);
  return table;
}

// UNNEST of lists, or of the list that a function such as `range` gives.
BoundTable Binder::bind_table_function(const TableRef& reference, Block* outer) {
  Expression call{Expression::Kind::Call, reference.span, reference.name};
  for (const auto& [value, name] : reference.arguments) {
    if (name) fail_at(name->span, "{} takes no option '{}'", reference.name, name->name);
    call.arguments.push_back(value);
  }
  Block block(*this, outer, {});
  Clause clause{"FROM"};
  BoundTable table{one_row(plan_)};
  const bool is_range = call.name == "range" || call.name == "generate_series";
  std::vector<BoundPtr> lists;
  if (call.name == "unnest" || is_range) {
    for (const ExpressionPtr& argument : call.arguments) {
      if (argument->kind != Expression::Kind::Interval)
        lists.push_back(block.bind(*argument, clause).value);
    }
  }
  if (is_range && !reference.has_ordinality && lists.size() == call.arguments.size()) {
    if (const auto source = range_source(call.name, lists)) {
      const Relation numbers = scan_relation(plan_, source, source->open());
      return {numbers.node, {{"", call.name, numbers.scope.ids[0]}}};
    }
  }
  if (call.name != "unnest") lists = {block.bind(call, clause).value};
  if (lists.empty()) fail_at(reference.span, "UNNEST needs a list");
  clause.apply(plan_, table.node);
  std::vector<Definition> elements;
  for (const BoundPtr& value : lists) {
    const BoundPtr list = as_list(value);
    elements.push_back({plan_.add_column({call.name, list->type.inner()}), list});
    table.columns.push_back({"", call.name, elements.back().id});
  }
  std::optional<ColumnId> position;
  if (reference.has_ordinality)
    table.columns.push_back(
        {"", "ordinality", position.emplace(plan_.add_column({"ordinality", Int64}))});
  unnest(plan_, table.node, elements, position);
  return table;
}

// Each row draws a number from its position, so a seed gives one sample at any batch size. A
// percentage keeps the rows whose number is low enough, and a count those with the lowest.
void Binder::take_sample(const Sample& sample, BoundTable& table) {
  if (!free_columns(*table.node).empty())
    fail_at<NotImplementedError>(sample.size->span,
                                 "a sample cannot read the columns of an outer query");
  const ColumnId position = plan_.add_column({"position", UInt32});
  extend(plan_, table.node, RowIndex{position, 0});
  const int64_t seed =
      row_count(sample.seed, "a seed")
          .value_or(environment_.seed + static_cast<int64_t>(sample.size->span.begin));
  const BoundPtr draw = bind_call("hash", {plan_.column(position)}, {{"seed", seed}});
  if (!sample.is_percentage) {
    const auto rows = static_cast<size_t>(row_count(sample.size, "SAMPLE").value_or(0));
    extend(plan_, table.node, Sort{{define(plan_, table.node, draw)}, {SortOrder{}}});
    extend(plan_, table.node, Slice{0, rows});
    extend(plan_, table.node, Sort{{position}, {SortOrder{}}});
    return;
  }
  const Scalar size = constant(*sample.size, "SAMPLE");
  const double share = size.is_null() || !size.type().is_numeric() ? -1 : size.as_double() / 100;
  if (!(share >= 0 && share <= 1)) fail_at(sample.size->span, "a percentage must be from 0 to 100");
  if (share < 1)
    add_filter(plan_, table.node,
               {bind_call("lt", {draw, bound_literal(static_cast<uint64_t>(share * 0x1p64))})});
}

}  // namespace frazil::sql_frontend
