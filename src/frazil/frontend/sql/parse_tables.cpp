// The FROM clause: tables, joins, pivots and samples.
#include "frazil/frontend/sql/parser.h"

namespace frazil::sql_frontend {
namespace {

using JoinType = JoinClause::Kind;

TableRefPtr joined_or_first(TableRef joined) {
  if (joined.joins.empty()) return joined.first;
  if (joined.joins.size() >= kMaxChainLength) {
    fail_at<SQLInterfaceError>(joined.joins.back().span, "a FROM clause may join at most {} tables",
                               kMaxChainLength);
  }
  return std::make_shared<const TableRef>(std::move(joined));
}

}  // namespace

TableRefPtr Parser::from_clause() {
  TableRef all{.kind = TableRef::Kind::Joined, .span = peek().span, .first = joined_tables()};
  while (accept(",") && !is_at_list_end())
    all.joins.push_back({.span = peek().span, .table = joined_tables()});
  return joined_or_first(std::move(all));
}

TableRefPtr Parser::joined_tables() {
  const Nesting nesting(*this);
  TableRef all{.kind = TableRef::Kind::Joined, .span = peek().span, .first = table()};
  while (true) {
    const Span start = peek().span;
    if (const bool is_positional = accept("positional", "join");
        is_positional || accept("cross", "join")) {
      all.joins.push_back(
          {.span = span_from(start), .table = table(), .is_positional = is_positional});
      continue;
    }
    std::optional<JoinClause> join = join_operator();
    if (!join) return joined_or_first(std::move(all));
    // In `a JOIN b JOIN c ON p ON q`, the right side is itself a join.
    join->table = join->is_natural ? table() : joined_tables();
    if (!join->is_natural) join_condition(*join);
    all.joins.push_back(*std::move(join));
  }
}

std::optional<JoinClause> Parser::join_operator() {
  if (!is_at_any({"join", "natural", "asof", "inner", "left", "right", "full", "semi", "anti"}))
    return std::nullopt;
  JoinClause join{.span = peek().span};
  join.is_natural = accept("natural");
  join.is_as_of = accept("asof");
  const bool is_right = accept("right");
  const bool is_left = !is_right && accept("left");
  if (accept("semi")) {
    join.kind = is_right ? JoinType::RightSemi : JoinType::Semi;
  } else if (accept("anti")) {
    join.kind = is_right ? JoinType::RightAnti : JoinType::Anti;
  } else if (is_left || is_right || accept("full")) {
    join.kind = is_left ? JoinType::Left : is_right ? JoinType::Right : JoinType::Full;
    accept("outer");
  } else {
    accept("inner");
  }
  expect("join");
  join.span = span_from(join.span);
  return join;
}

void Parser::join_condition(JoinClause& join) {
  if (join.is_as_of && accept("match_condition")) join.match_condition = in_parentheses();
  if (accept("on")) {
    join.on = expression();
  } else if (is_at("using") && is_at("(", 1)) {
    advance();
    join.using_columns = identifiers_in_parentheses();
  } else if (!join.match_condition) {
    refuse("ON or USING");
  }
}

TableRefPtr Parser::table() {
  // Any subquery or function may read the tables before it.
  if (is_at("lateral") && (is_at("(", 1) || is_at("(", 2))) advance();
  std::shared_ptr<TableRef> result = table_source();
  table_alias(*result);
  for (size_t pivots = 0; is_at_any({"pivot", "unpivot"}) && pivots < kMaxNesting; ++pivots) {
    result = pivot(result);
    table_alias(*result);
  }
  if (accept("tablesample")) result->sample = sample();
  return result;
}

std::shared_ptr<TableRef> Parser::table_name() {
  auto result = std::make_shared<TableRef>(TableRef{TableRef::Kind::Name, peek().span});
  if (!is_at_name()) refuse("a table");
  result->name = identifier().name;
  while (accept(".")) result->name += "." + identifier().name;
  result->span = span_from(result->span);
  statement_.tables.push_back(result);
  return result;
}

std::shared_ptr<TableRef> Parser::table_source() {
  const Span start = peek().span;
  auto result = std::make_shared<TableRef>(TableRef{TableRef::Kind::Subquery});
  if (is_at("(") && is_at_query(1)) {
    result->query = query_in_parentheses();
  } else if (is_at("values") && is_at("(", 1)) {
    result->query = query_term();
  } else if (accept("(")) {
    result->kind = TableRef::Kind::Joined;
    result->first = joined_tables();
    expect(")");
  } else if (peek().kind == Token::Kind::Text) {
    *result = {.kind = TableRef::Kind::File, .name = advance().value};
    statement_.tables.push_back(result);
  } else if (is_at_name() && is_at("(", 1)) {
    *result = {.kind = TableRef::Kind::Function, .name = ascii_lower(advance().value)};
    statement_.tables.push_back(result);
    expect("(");
    if (!is_at(")")) {
      list_of([&] {
        Aliased argument;
        if (is_at_name() && is_at_any({"=>", ":=", "="}, 1)) {
          argument.alias = identifier();
          advance();
        }
        argument.value = expression();
        result->arguments.push_back(std::move(argument));
      });
    }
    expect(")");
    result->has_ordinality = accept("with", "ordinality");
  } else {
    return table_name();
  }
  result->span = span_from(start);
  return result;
}

void Parser::table_alias(TableRef& table) {
  const std::optional<Identifier> name = alias();
  if (!name) return;
  table.alias = name->name;
  if (is_at("(")) table.column_aliases = identifiers_in_parentheses();
}

std::vector<Aliased> Parser::aliased_list() {
  std::vector<Aliased> items;
  list_of([&] { items.push_back(select_item()); });
  return items;
}

std::shared_ptr<TableRef> Parser::pivot(TableRefPtr input) {
  const Token& word = advance();
  const bool is_unpivot = word.key == "unpivot";
  const auto parts = std::make_shared<Pivot>();
  parts->keeps_nulls = is_unpivot && !accept("exclude", "nulls") && accept("include", "nulls");
  expect("(");
  if (is_unpivot) {
    parts->value_name = identifier().name;
  } else {
    parts->aggregates = aliased_list();
  }
  expect("for");
  parts->key = is_unpivot ? name_or_star() : expression(Level::Pattern);
  expect("in");
  expect("(");
  parts->values = aliased_list();
  expect(")");
  if (!is_unpivot && accept("group", "by")) parts->group_by = expressions();
  expect(")");
  return std::make_shared<TableRef>(
      TableRef{.kind = is_unpivot ? TableRef::Kind::Unpivot : TableRef::Kind::Pivot,
               .span = word.span,
               .first = std::move(input),
               .pivot = parts});
}

// PIVOT t ON key [IN (values)] USING aggregates GROUP BY keys
// UNPIVOT t ON columns INTO NAME key VALUE value
std::shared_ptr<Query> Parser::pivot_statement() {
  const Token& word = advance();
  const bool is_unpivot = word.key == "unpivot";
  const auto parts = std::make_shared<Pivot>();
  const Span start = peek().span;
  TableRef result{.kind = is_unpivot ? TableRef::Kind::Unpivot : TableRef::Kind::Pivot,
                  .span = word.span,
                  .first = table(),
                  .pivot = parts};
  const Span input = span_from(start);
  expect("on");
  if (is_unpivot) {
    parts->values = aliased_list();
    const bool has_names = accept("into", "name");
    parts->key =
        has_names ? name_or_star()
                  : finish({.kind = Expression::Kind::Name, .span = word.span, .path = {"name"}});
    if (has_names) expect("value");
    parts->value_name = has_names ? identifier().name : "value";
  } else {
    parts->key = expression(Level::Pattern);
    if (accept("in", "(")) {
      if (!is_at(")")) parts->values = aliased_list();
      expect(")");
    } else if (!statement_.open_pivot) {
      statement_.open_pivot.emplace(
          parts->key->span.end,
          fmt::format("{0} SELECT DISTINCT {1} FROM {2} WHERE ({1}) IS NOT NULL ORDER BY 1",
                      with_text_, parts->key->span.view(), input.view()));
    }
    parts->aggregates =
        accept("using") ? aliased_list() : std::vector<Aliased>{{call(word.span, "count", {})}};
    if (accept("group", "by")) parts->group_by = expressions();
  }
  return select_all_from(std::make_shared<const TableRef>(std::move(result)));
}

// [method] (size [% | PERCENT | ROWS]) [(method, seed)] [REPEATABLE (seed)], where the parentheses
// around the size may be left out. Every method picks single rows.
Sample Parser::sample() {
  const auto accept_method = [&] {
    return accept("bernoulli") || accept("system") || accept("reservoir");
  };
  const bool takes_percentage = is_at_any({"bernoulli", "system"});
  accept_method();
  const bool is_enclosed = accept("(");
  Sample result{operand()};
  result.is_percentage = accept("%") || accept("percent") || (!accept("rows") && takes_percentage);
  if (is_enclosed) expect(")");
  if (accept("(")) {
    if (!accept_method()) refuse("BERNOULLI, SYSTEM or RESERVOIR");
    if (accept(",")) result.seed = operand();
    expect(")");
  }
  if (accept("repeatable")) result.seed = in_parentheses();
  return result;
}

}  // namespace frazil::sql_frontend
