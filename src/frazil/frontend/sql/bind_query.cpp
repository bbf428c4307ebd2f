// Whole queries: their WITH clause, the tables that they name, and VALUES.
#include "frazil/column/gather.h"
#include "frazil/context/query_context.h"
#include "frazil/frontend/sql/binder.h"
#include "frazil/frontend/sql/parse.h"
#include "frazil/frontend/sql/trees.h"
#include "frazil/function/cast.h"

namespace frazil::sql_frontend {
namespace {

BoundTable table_of(const Relation& relation) {
  BoundTable table{relation.node};
  for (size_t i = 0; i < relation.scope.ids.size(); ++i)
    table.columns.push_back({"", relation.scope.schema[i].name, relation.scope.ids[i]});
  return table;
}

// Bare names and numbers have their own meaning in ORDER BY.
bool is_written_as(const Expression& key, const Expression& item) {
  if (key.kind == Expression::Kind::Call) return key.span.view() == item.span.view();
  return key.path.size() == 2 && item.kind == Expression::Kind::Name &&
         std::ranges::equal(std::span(key.path).last(std::min<size_t>(item.path.size(), 2)),
                            item.path, equal_but_for_case);
}

std::string values_column_name(size_t position) { return fmt::format("column_{}", position); }

Table table_of_literals(std::span<const std::vector<BoundPtr>> rows) {
  Schema schema;
  Batch batch{rows.size(), {}};
  for (size_t column = 0; column < rows[0].size(); ++column) {
    DataType type = Null;
    for (const auto& row : rows) type = column_type_for(type, row[column]->type);
    std::vector<Column> values;
    for (const auto& row : rows) {
      const BoundPtr value = widened(row[column], type);
      values.push_back(value->is_literal() ? value->values
                                           : Evaluator({}, {&value, 1}).run({1, {}}).columns[0]);
    }
    schema.add({values_column_name(column), type});
    batch.columns.push_back(concat_columns(type, values));
  }
  return Table::from_batches(std::move(schema), {&batch, 1});
}

}  // namespace

Binder::Descent::Descent(Binder& binder, const Span& span) : depth_(binder.depth_) {
  if (depth_ > kMaxChainLength + kMaxNesting)
    fail_at<SQLInterfaceError>(span, "an expression may be at most {} operators deep",
                               kMaxChainLength);
  ++depth_;
}

void Binder::add_table(std::string name, const Relation& relation) {
  tables_.push_back({std::move(name), table_of(relation)});
}

void Binder::add_common_tables(const Query& query, Block* outer) {
  const size_t known = tables_.size();
  for (const CommonTable& table : query.with) {
    if (std::ranges::count(tables_.begin() + static_cast<ptrdiff_t>(known), tables_.end(),
                           table.name.name, &KnownTable::name) > 0)
      fail_at(table.name.span, "WITH names '{}' twice", table.name.name);
    BoundTable rows =
        table.is_recursive ? bind_recursion(table, outer) : bind_query(*table.query, outer);
    apply_column_aliases(rows, table.column_aliases);
    tables_.push_back({table.name.name, std::move(rows)});
  }
}

BoundTable Binder::bind_query(const Query& query, Block* outer) {
  const Descent descent(*this, query.span);
  check_stop();
  const size_t known = tables_.size();
  add_common_tables(query, outer);
  BoundTable result = bind_body(query, outer);
  tables_.resize(known);
  make_names_unique(result.columns);
  for (NamedColumn& column : result.columns) column.table.clear();
  return result;
}

BoundTable Binder::bind_body(const Query& query, Block* outer) {
  if (query.kind == Query::Kind::Select)
    return bind_select(
        query, query.from ? bind_table(*query.from, outer) : BoundTable{one_row(plan_)}, outer);
  BoundTable rows = pointing_errors_to(query.span, [&] {
    return query.kind == Query::Kind::Values   ? bind_values(query, outer)
           : query.kind == Query::Kind::Nested ? bind_query(*query.inputs[0], outer)
                                               : bind_set_operation(query, outer);
  });
  if (query.order_by.empty() && !query.limit && !query.offset) return rows;
  Query all{.kind = Query::Kind::Select,
            .span = query.span,
            .order_by = query.order_by,
            .limit = query.limit,
            .offset = query.offset,
            .with_ties = query.with_ties};
  // A key may be written as the first query wrote one of its items, as in ORDER BY t.a.
  const Query* first = &query;
  while (!first->inputs.empty()) first = first->inputs[0].get();
  for (OrderItem& item : all.order_by) {
    const auto same = std::ranges::find_if(first->items, [&](const Aliased& own) {
      return item.key && is_written_as(*item.key, *own.value);
    });
    if (same != first->items.end() && first->items.size() == rows.columns.size())
      item.key = column_at(same - first->items.begin(), item.key->span);
  }
  for (size_t i = 0; i < rows.columns.size(); ++i) all.items.push_back({column_at(i, query.span)});
  return bind_select(all, std::move(rows), outer);
}

// Constant rows become a table in memory, and others a union of one-row queries.
BoundTable Binder::bind_values(const Query& query, Block* outer) {
  Block block(*this, outer, {});
  std::vector<Clause> clauses;
  std::vector<std::vector<BoundPtr>> rows;
  bool is_constant = true;
  for (const Expressions& row : query.rows) {
    if (row.size() != query.rows[0].size())
      fail_at(row[0]->span, "all rows of VALUES must have {} values", query.rows[0].size());
    Clause& clause = clauses.emplace_back(Clause{"VALUES"});
    rows.emplace_back();
    for (const ExpressionPtr& value : row) {
      rows.back().push_back(block.bind(*value, clause).value);
      is_constant = is_constant && rows.back().back()->is_literal();
    }
  }
  if (is_constant) return table_of(scan_relation(plan_, table_of_literals(rows)));
  std::vector<BoundTable> tables;
  for (size_t i = 0; i < rows.size(); ++i) {
    BoundTable& table = tables.emplace_back(BoundTable{one_row(plan_)});
    clauses[i].apply(plan_, table.node);
    for (const BoundPtr& value : rows[i]) {
      const std::string name = values_column_name(table.columns.size());
      table.columns.push_back({"", name, plan_.add_column({name, value->type})});
      define_as(plan_, table.node, table.columns.back().id, value);
    }
  }
  return stack_tables(plan_, tables);
}

BoundTable Binder::read_table(const TableRef& reference) {
  std::vector<std::string> names;
  for (size_t i = tables_.size(); i-- > 0;) names.push_back(tables_[i].name);
  const std::optional<size_t> found = find_name(names, {reference.name, reference.span});
  if (!found) {
    names.insert(names.end(), other_tables_.begin(), other_tables_.end());
    fail_unknown<SQLInterfaceError>(reference.span,
                                    fmt::format("relation '{}' was not found", reference.name),
                                    reference.name, names);
  }
  BoundTable& known = tables_[tables_.size() - 1 - *found].rows;
  ColumnMap ids;
  BoundTable table{copy_of(plan_, known.node, ids), known.columns, known.is_unordered};
  for (NamedColumn& column : table.columns) column.id = ids.at(column.id);
  return table;
}

Scalar Binder::constant(const Expression& expression, const char* name) {
  Clause clause{name};
  const BoundPtr value = Block(*this, nullptr, {}).bind(expression, clause).value;
  if (!columns_of(value).empty()) fail_at(expression.span, "{} takes a constant", name);
  return pointing_errors_to(expression.span, [&] {
    return Scalar::at(Evaluator({}, {&value, 1}).run({1, {}}).columns[0], 0);
  });
}

std::optional<int64_t> Binder::row_count(const ExpressionPtr& expression, const char* clause) {
  Scalar count = expression ? constant(*expression, clause) : Scalar();
  if (count.type() == String)
    count = Scalar::at(
        pointing_errors_to(expression->span, [&] { return cast_column(count.column(), Int64); }),
        0);
  if (count.is_null()) return std::nullopt;
  if (!count.type().is_integer() || count.as_double() < 0)
    fail_at<InvalidOperationError>(expression->span, "{} takes an integer that is not negative",
                                   clause);
  return count.as_double() < 0x1p62 ? count.as_int() : int64_t{1} << 62;
}

}  // namespace frazil::sql_frontend
