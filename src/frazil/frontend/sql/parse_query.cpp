// Queries: WITH, SELECT and its clauses, VALUES and set operations.
#include <algorithm>
#include <numeric>

#include "frazil/frontend/sql/parser.h"

namespace frazil::sql_frontend {
namespace {

using Sets = std::vector<std::vector<size_t>>;

void check_set_count(size_t count, const Span& span) {
  if (count > kMaxGroupingSets)
    fail_at<SQLInterfaceError>(span, "a query may have at most {} grouping sets", kMaxGroupingSets);
}

// Each set of `left` with each of `right`.
Sets combined_sets(const Sets& left, const Sets& right, const Span& span) {
  check_set_count(left.size() * right.size(), span);
  Sets sets;
  for (const auto& first : left) {
    for (const auto& second : right) {
      std::vector<size_t>& both = sets.emplace_back(first);
      both.insert(both.end(), second.begin(), second.end());
    }
  }
  return sets;
}

bool has_outer_clauses(const Query& query) {
  return !query.with.empty() || !query.order_by.empty() || query.limit || query.offset;
}

}  // namespace

Aliased Parser::select_item() {
  if (is_at_name() && is_at(":", 1)) {
    const Identifier name = identifier();
    advance();
    return {expression(), name};
  }
  ExpressionPtr value = expression();
  return {std::move(value), alias()};
}

std::shared_ptr<Query> Parser::query() {
  const Nesting nesting(*this);
  const Span start = peek().span;
  const size_t first_use = window_uses_.size();
  const size_t first_definition = window_definitions_.size();
  const size_t deepest_outside = std::exchange(deepest_, 0);
  std::vector<CommonTable> with = with_clause();
  const std::string_view outer_with =
      with.empty() ? with_text_ : std::exchange(with_text_, span_from(start).view());
  std::shared_ptr<Query> result = set_operations(/*only_intersections=*/false);
  if (has_outer_clauses(*result) &&
      (!with.empty() || is_at_any({"order", "limit", "offset", "fetch"})))
    result = std::make_shared<Query>(Query{.kind = Query::Kind::Nested, .inputs = {result}});
  if (!with.empty()) result->with = std::move(with);
  if (accept("order", "by")) result->order_by = order_items();
  limit_clauses(*result);
  resolve_windows(first_use, first_definition);
  window_definitions_.resize(first_definition);
  with_text_ = outer_with;
  result->span = span_from(start);
  result->depth = std::max(result->depth, deepest_) + 1;
  deepest_ = std::max(deepest_outside, result->depth);
  return result;
}

QueryPtr Parser::query_in_parentheses() {
  expect("(");
  QueryPtr result = query();
  expect(")");
  return result;
}

std::vector<CommonTable> Parser::with_clause() {
  std::vector<CommonTable> tables;
  if (!accept("with")) return tables;
  const bool allows_recursion = accept("recursive");
  list_of([&] {
    CommonTable table{identifier()};
    if (is_at("(")) table.column_aliases = identifiers_in_parentheses();
    expect("as");
    // Whether a result is stored changes no answer, and the optimizer decides it.
    if (!accept("materialized")) accept("not", "materialized");
    const size_t first_table = statement_.tables.size();
    table.query = query_in_parentheses();
    table.is_recursive =
        allows_recursion && table.query->kind == Query::Kind::Union &&
        std::ranges::any_of(std::span(statement_.tables).subspan(first_table),
                            [&](const auto& read) {
                              return read->kind == TableRef::Kind::Name &&
                                     ascii_lower(read->name) == ascii_lower(table.name.name);
                            });
    tables.push_back(std::move(table));
  });
  return tables;
}

// INTERSECT binds more tightly than UNION and EXCEPT. A run of like unions becomes one query.
std::shared_ptr<Query> Parser::set_operations(bool only_intersections) {
  const Span start = peek().span;
  const auto next_input = [&] { return only_intersections ? query_term() : set_operations(true); };
  std::shared_ptr<Query> left = next_input();
  for (bool is_own = false;
       only_intersections ? is_at("intersect") : is_at_any({"union", "except"}); is_own = true) {
    const std::string& word = advance().key;
    Query both{word == "union"    ? Query::Kind::Union
               : word == "except" ? Query::Kind::Except
                                  : Query::Kind::Intersect};
    both.is_distinct = accept("distinct") || !accept("all");
    both.is_by_name = accept("by", "name");
    if (!is_own || both.kind != Query::Kind::Union || left->kind != both.kind ||
        left->is_distinct != both.is_distinct || left->is_by_name != both.is_by_name) {
      both.inputs = {left};
      both.depth = left->depth + 1;
      left = std::make_shared<Query>(std::move(both));
    }
    left->inputs.push_back(next_input());
    left->depth = std::max(left->depth, left->inputs.back()->depth + 1);
    left->span = span_from(start);
    if (left->depth > kMaxChainLength) {
      fail_at<SQLInterfaceError>(peek().span, "set operations may be at most {} deep",
                                 kMaxChainLength);
    }
  }
  return left;
}

std::shared_ptr<Query> Parser::query_term() {
  const Span start = peek().span;
  if (accept("(")) {
    std::shared_ptr<Query> inner = query();
    expect(")");
    return inner;
  }
  if (accept("table")) return select_all_from(table_source());
  if (is_at_any({"pivot", "unpivot"})) return pivot_statement();
  if (!accept("values")) return select();
  auto values = std::make_shared<Query>(Query{Query::Kind::Values});
  list_of([&] {
    expect("(");
    values->rows.push_back(expressions());
    expect(")");
  });
  values->span = span_from(start);
  return values;
}

std::shared_ptr<Query> Parser::select_all_from(TableRefPtr table) const {
  auto all = std::make_shared<Query>(Query{Query::Kind::Select, table->span});
  all->items = {{std::make_shared<Expression>(Expression{.kind = Expression::Kind::Star,
                                                         .span = table->span,
                                                         .star = std::make_shared<StarFilter>()})}};
  all->from = std::move(table);
  return all;
}

std::shared_ptr<Query> Parser::select() {
  const Span start = peek().span;
  const size_t first_use = window_uses_.size();
  const size_t first_definition = window_definitions_.size();
  auto result = std::make_shared<Query>(Query{Query::Kind::Select});
  if (accept("from")) {
    result = select_all_from(from_clause());
    if (accept("select")) select_clause(*result);
  } else {
    if (!accept("select")) refuse("a query");
    select_clause(*result);
    if (accept("from")) result->from = from_clause();
  }
  if (accept("using", "sample")) result->sample = sample();
  if (accept("where")) result->where = expression();
  if (accept("group", "by")) result->group_by = group_by();
  if (accept("having")) result->having = expression();
  if (accept("window")) window_clause();
  if (accept("qualify")) result->qualify = expression();
  if (accept("window")) window_clause();
  if (!result->sample && accept("using", "sample")) result->sample = sample();
  resolve_windows(first_use, first_definition);
  result->span = span_from(start);
  return result;
}

void Parser::select_clause(Query& query) {
  if (accept("distinct", "on")) {
    expect("(");
    query.distinct_on = expressions();
    expect(")");
  } else if (accept("distinct")) {
    query.is_distinct = true;
  } else if (is_at("all") && !is_at_any({",", "from"}, 1)) {
    advance();
  }
  query.items = aliased_list();
}

// One key, or several in parentheses that come and go together.
std::vector<size_t> Parser::grouping_keys(GroupBy& groups) {
  if (accept("(", ")")) return {};
  const ExpressionPtr key = expression();
  const Expressions keys = key->kind == Expression::Kind::Row ? key->arguments : Expressions{key};
  std::vector<size_t> positions(keys.size());
  std::iota(positions.begin(), positions.end(), groups.keys.size());
  groups.keys.insert(groups.keys.end(), keys.begin(), keys.end());
  return positions;
}

Sets Parser::grouping_element(GroupBy& groups) {
  const Nesting nesting(*this);
  const Span start = peek().span;
  Sets sets;
  if (accept("grouping", "sets")) {
    expect("(");
    list_of([&] {
      std::ranges::move(grouping_element(groups), std::back_inserter(sets));
      check_set_count(sets.size(), start);
    });
  } else if (accept("rollup", "(")) {
    sets.emplace_back();
    list_of([&] {
      sets.push_back(combined_sets({sets.back()}, {grouping_keys(groups)}, start)[0]);
      check_set_count(sets.size(), start);
    });
    std::ranges::reverse(sets);
  } else if (accept("cube", "(")) {
    sets.emplace_back();
    list_of([&] { sets = combined_sets(sets, {grouping_keys(groups), {}}, start); });
  } else {
    return {grouping_keys(groups)};
  }
  expect(")");
  return sets;
}

GroupBy Parser::group_by() {
  const Span start = peek().span;
  GroupBy groups{{}, Sets(1), accept("all")};
  if (groups.is_all) return groups;
  list_of([&] { groups.sets = combined_sets(groups.sets, grouping_element(groups), start); });
  return groups;
}

void Parser::window_clause() {
  list_of([&] {
    Identifier name = identifier();
    expect("as");
    const size_t first_use = window_uses_.size();
    std::shared_ptr<WindowSpec> spec = window_spec();
    resolve_windows(first_use, 0);
    window_definitions_.push_back({std::move(name), std::move(spec)});
  });
}

// Merges the named windows into the specifications that build on them.
void Parser::resolve_windows(size_t first_use, size_t first_definition) {
  const auto known = std::span(window_definitions_).subspan(first_definition);
  for (const NamedWindow& use : std::span(window_uses_).subspan(first_use)) {
    const auto base = std::find_if(known.rbegin(), known.rend(), [&](const NamedWindow& window) {
      return ascii_lower(window.name.name) == ascii_lower(use.name.name);
    });
    if (base == known.rend())
      fail_at<SQLInterfaceError>(use.name.span, "window '{}' was not found", use.name.name);
    WindowSpec& spec = *use.spec;
    if (!spec.partition_by.empty() || (!spec.order_by.empty() && !base->spec->order_by.empty()))
      fail_at(use.name.span, "cannot override the keys of window '{}'", use.name.name);
    spec.partition_by = base->spec->partition_by;
    if (spec.order_by.empty()) spec.order_by = base->spec->order_by;
    if (!spec.frame) spec.frame = base->spec->frame;
  }
  window_uses_.resize(first_use);
}

std::vector<OrderItem> Parser::order_items() {
  std::vector<OrderItem> items;
  list_of([&] {
    OrderItem item{items.empty() && accept("all") ? nullptr : expression()};
    item.order.descending = !accept("asc") && accept("desc");
    item.order.nulls_last =
        accept("nulls", "last") || (!accept("nulls", "first") && !item.order.descending);
    items.push_back(std::move(item));
  });
  return items;
}

void Parser::limit_clauses(Query& query) {
  const auto accept_rows = [&] { return accept("rows") || accept("row"); };
  for (bool has_limit = false, has_offset = false;;) {
    if (!has_offset && accept("offset")) {
      has_offset = true;
      query.offset = expression();
      accept_rows();
    } else if (!has_limit && accept("limit")) {
      has_limit = true;
      if (!accept("all")) query.limit = expression();
      if (!has_offset && accept(",")) query.offset = std::exchange(query.limit, expression());
    } else if (!has_limit && (accept("fetch", "first") || accept("fetch", "next"))) {
      has_limit = true;
      query.limit = is_at_any({"row", "rows"}) ? literal(peek().span, 1) : expression();
      if (!accept_rows()) refuse("ROWS");
      query.with_ties = accept("with", "ties");
      if (!query.with_ties) expect("only");
    } else {
      return;
    }
  }
}

}  // namespace frazil::sql_frontend
