// Statements. Those that change a table become the query that gives its new rows:
//
//   DELETE FROM t WHERE p        ->   SELECT * FROM t WHERE NOT (p IS TRUE)
//   UPDATE t SET a = e WHERE p   ->   SELECT * REPLACE (CASE WHEN p THEN e ELSE a END AS a) FROM t
#include "frazil/frontend/sql/parser.h"

namespace frazil::sql_frontend {

Statement Parser::statement() {
  statement_body();
  resolve_windows(0, 0);
  expect_end();
  return std::move(statement_);
}

void Parser::statement_body() {
  using Kind = Statement::Kind;
  const Span start = peek().span;
  if (accept("create")) return create();
  if (accept("insert", "into")) return insert();
  if (accept("copy")) return copy();
  if (accept("drop", "table") || accept("drop", "view")) {
    statement_.kind = Kind::Drop;
    statement_.is_conditional = accept("if", "exists");
    list_of([&] { changed_table(); });
  } else if (is_at_any({"update", "delete", "truncate"})) {
    statement_.kind = Kind::Change;
    is_at("update") ? update() : delete_rows();
    statement_.query_span = span_from(start);
  } else if (accept("show", "tables")) {
    statement_.kind = Kind::ShowTables;
  } else if (is_at_any({"describe", "desc", "summarize"})) {
    statement_.kind = advance().key == "summarize" ? Kind::Summarize : Kind::Describe;
    table_or_query();
  } else if (accept("explain")) {
    statement_.kind = accept("analyze") ? Kind::ExplainAnalyze : Kind::Explain;
    statement_query();
  } else if (accept("set")) {
    statement_.kind = Kind::Set;
    const Identifier name = identifier();
    if (!accept("to")) expect("=");
    statement_.options = {{option_value(), name}};
  } else {
    if (!is_at("(") && !is_at_query()) refuse("a statement");
    statement_query();
  }
}

void Parser::statement_query() {
  statement_.query = query();
  statement_.query_span = statement_.query->span;
}

// A table stands for all its rows. The span then lacks the FROM that would make it a query.
void Parser::table_or_query() {
  if (is_at("(") || is_at_query()) return statement_query();
  statement_.query = select_all_from(table_source());
  statement_.query_span = statement_.query->span;
  statement_.is_bare_table = true;
}

std::shared_ptr<TableRef> Parser::changed_table() {
  std::shared_ptr<TableRef> target = table_name();
  statement_.targets.push_back({target->name, target->span});
  return target;
}

void Parser::create() {
  statement_.replaces = accept("or", "replace");
  // A context's tables all end with it.
  if (!accept("temporary")) accept("temp");
  const bool is_view = accept("view");
  if (!is_view) expect("table");
  statement_.kind = is_view ? Statement::Kind::CreateView : Statement::Kind::CreateTable;
  statement_.is_conditional = accept("if", "not");
  if (statement_.is_conditional) expect("exists");
  changed_table();
  statement_.tables.pop_back();
  if (!is_view && accept("like")) {
    statement_.has_no_rows = true;
    return table_or_query();
  }
  if (is_at("(") && is_at_any({",", ")"}, 2)) {
    statement_.columns = identifiers_in_parentheses();
  } else if (!is_view && accept("(")) {
    list_of([&] { column_declaration(); });
    expect(")");
    if (!is_at("as")) return;
  }
  expect("as");
  statement_query();
}

void Parser::column_declaration() {
  const auto refuse_constraint = [&] {
    fail_at<NotImplementedError>(peek().span, "constraints and defaults are not supported");
  };
  if (is_at_any({"primary", "foreign"}) && is_at("key", 1)) refuse_constraint();
  if (is_at("constraint") || (is_at_any({"unique", "check"}) && is_at("(", 1))) refuse_constraint();
  statement_.columns.push_back(identifier());
  statement_.types.push_back(type());
  accept("null");
  if (is_at_any({"not", "primary", "unique", "check", "default", "references"}))
    refuse_constraint();
}

void Parser::insert() {
  statement_.kind = Statement::Kind::Insert;
  changed_table();
  statement_.tables.pop_back();
  statement_.is_by_name = accept("by", "name");
  if (is_at("(") && !is_at_query(1)) statement_.columns = identifiers_in_parentheses();
  statement_query();
}

// With other tables, as in UPDATE ... FROM and DELETE ... USING: whether any of their rows meets
// the condition or, if `value` is given, its value for that row.
ExpressionPtr Parser::matches_in(const TableRefPtr& tables, const ExpressionPtr& condition,
                                 const ExpressionPtr& value) const {
  if (!tables) return value ? value : condition;
  const std::shared_ptr<Query> matches = select_all_from(tables);
  matches->where = condition;
  if (value) matches->items = {{value}};
  return finish({.kind = value ? Expression::Kind::Subquery : Expression::Kind::Exists,
                 .span = tables->span,
                 .query = matches});
}

void Parser::update() {
  const Span start = advance().span;
  const std::shared_ptr<TableRef> target = changed_table();
  table_alias(*target);
  expect("set");
  const auto filter = std::make_shared<StarFilter>();
  list_of([&] {
    const Identifier column = identifier();
    expect("=");
    filter->replaced.push_back({expression(), column});
  });
  const TableRefPtr others = accept("from") ? from_clause() : nullptr;
  const ExpressionPtr condition = accept("where") ? expression() : literal(start, true);
  for (Aliased& change : filter->replaced) {
    const Span span = change.alias->span;
    const ExpressionPtr old =
        finish({.kind = Expression::Kind::Name, .span = span, .path = {change.alias->name}});
    change.value = call(
        span, "assign",
        {old, matches_in(others, condition, nullptr), matches_in(others, condition, change.value)});
  }
  const std::shared_ptr<Query> rows = select_all_from(target);
  rows->items = {{finish({.kind = Expression::Kind::Star, .span = start, .star = filter})}};
  statement_.query = rows;
}

void Parser::delete_rows() {
  const Span start = peek().span;
  const bool truncates = advance().key == "truncate";
  truncates ? static_cast<void>(accept("table")) : expect("from");
  const std::shared_ptr<TableRef> target = changed_table();
  if (!truncates) table_alias(*target);
  const TableRefPtr others = !truncates && accept("using") ? from_clause() : nullptr;
  const ExpressionPtr condition =
      !truncates && accept("where") ? expression() : literal(start, true);
  const std::shared_ptr<Query> rows = select_all_from(target);
  rows->where =
      call(start, "not", {call(start, "is true", {matches_in(others, condition, nullptr)})});
  statement_.query = rows;
}

// COPY source TO path [WITH] (name value, ...)
void Parser::copy() {
  statement_.kind = Statement::Kind::Copy;
  table_or_query();
  if (is_at("from"))
    fail_at<NotImplementedError>(peek().span, "use INSERT INTO t FROM 'path' for COPY t FROM");
  expect("to");
  statement_.path = operand();
  accept("with");
  if (!accept("(")) return;
  list_of([&] {
    const Identifier name = identifier();
    if (!accept("=>")) accept("=");
    statement_.options.push_back(
        {is_at_any({",", ")"}) ? literal(name.span, true) : option_value(), name});
  });
  expect(")");
}

// A bare word is text here, and values in parentheses are a list.
ExpressionPtr Parser::option_value() {
  const Nesting nesting(*this);
  const Span start = peek().span;
  if (accept("(")) {
    Expressions values;
    list_of([&] { values.push_back(option_value()); });
    expect(")");
    return call(start, "list_value", std::move(values));
  }
  if (is_at_name() && !is_at_any({"true", "false", "null"})) return literal(start, advance().value);
  return expression();
}

}  // namespace frazil::sql_frontend
