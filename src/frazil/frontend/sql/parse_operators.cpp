// Operators, by precedence climbing. Each becomes a call of the catalog's entry for it.
#include <algorithm>

#include "frazil/frontend/sql/parser.h"

namespace frazil::sql_frontend {
namespace {

using Kind = Expression::Kind;

Expressions fields_of(const ExpressionPtr& value) {
  return value->kind == Kind::Row ? value->arguments : Expressions{value};
}

// The comparison that is true where this one is false.
std::string opposite_of(const std::string& symbol) {
  static const std::map<std::string, std::string> kOpposites{{"=", "<>"}, {"<>", "="}, {"<", ">="},
                                                             {">=", "<"}, {">", "<="}, {"<=", ">"}};
  return kOpposites.at(symbol);
}

void append_fields(Expressions& fields, const ExpressionPtr& row, size_t width) {
  const Expressions own = fields_of(row);
  if (own.size() != width)
    fail_at(row->span, "cannot compare a row of {} values with one of {}", width, own.size());
  fields.insert(fields.end(), own.begin(), own.end());
}

}  // namespace

ExpressionPtr Parser::finish(Expression node) const {
  node.span = span_from(node.span);
  for (const ExpressionPtr& part : parts_of(node))
    node.depth = std::max(node.depth, part->depth + 1);
  if (node.query) node.depth = std::max(node.depth, node.query->depth + 1);
  if (node.depth > kMaxChainLength) {
    fail_at<SQLInterfaceError>(tokens_[at_ - 1].span,
                               "an expression may be at most {} operators deep", kMaxChainLength);
  }
  deepest_ = std::max(deepest_, node.depth);
  return std::make_shared<const Expression>(std::move(node));
}

ExpressionPtr Parser::call(const Span& start, std::string name, Expressions arguments,
                           Options options) const {
  return finish({Kind::Call, start, std::move(name), std::move(arguments), std::move(options)});
}

ExpressionPtr Parser::literal(const Span& start, const Scalar& value) const {
  const bool is_bare_number = value.type().is_integer() || value.type().is_float();
  return finish(
      {.kind = Kind::Literal, .span = start, .value = make_literal(value, is_bare_number)});
}

Expressions Parser::expressions() {
  Expressions list;
  list_of([&] { list.push_back(expression()); });
  return list;
}

// Reads operators for as long as they bind more tightly than `level`.
ExpressionPtr Parser::expression(Level level) {
  const Nesting nesting(*this);
  ExpressionPtr left = prefixed();
  while (ExpressionPtr longer = infix(left, level)) left = std::move(longer);
  return left;
}

ExpressionPtr Parser::prefixed() {
  const Span start = peek().span;
  if (accept("not")) return call(start, "not", {expression(Level::Not)});
  // The sign is part of a number, so that the least integer of a type can be written.
  if (is_at("-") && peek(1).kind == Token::Kind::Number && !is_at("::", 2)) {
    advance();
    return number(start, /*is_negative=*/true);
  }
  if (accept("-")) return call(start, "-", {expression(Level::Sign)});
  if (accept("+")) return expression(Level::Sign);
  if (accept("~")) return call(start, "bit_not", {expression(Level::Sign)});
  return postfixed(operand());
}

// Null if no operator follows that binds more tightly than `level`.
ExpressionPtr Parser::infix(const ExpressionPtr& left, Level level) {
  static const std::map<std::string, Level, std::less<>> kLevels{
      {"or", Level::Or},           {"xor", Level::Or},          {"and", Level::And},
      {"is", Level::Is},           {"isnull", Level::Is},       {"notnull", Level::Is},
      {"=", Level::Comparison},    {"==", Level::Comparison},   {"<>", Level::Comparison},
      {"!=", Level::Comparison},   {"<", Level::Comparison},    {"<=", Level::Comparison},
      {">", Level::Comparison},    {">=", Level::Comparison},   {"<=>", Level::Comparison},
      {"between", Level::Pattern}, {"in", Level::Pattern},      {"like", Level::Pattern},
      {"ilike", Level::Pattern},   {"similar", Level::Pattern}, {"regexp", Level::Pattern},
      {"rlike", Level::Pattern},   {"glob", Level::Pattern},    {"not", Level::Pattern},
      {"||", Level::Other},        {"&", Level::Other},         {"|", Level::Other},
      {"#", Level::Other},         {"<<", Level::Other},        {">>", Level::Other},
      {"->", Level::Other},        {"->>", Level::Other},       {"#>", Level::Other},
      {"#>>", Level::Other},       {"~", Level::Other},         {"~*", Level::Other},
      {"!~", Level::Other},        {"!~*", Level::Other},       {"~~", Level::Other},
      {"~~*", Level::Other},       {"!~~", Level::Other},       {"!~~*", Level::Other},
      {"^@", Level::Other},        {"@>", Level::Other},        {"<@", Level::Other},
      {"&&", Level::Other},        {"+", Level::Sum},           {"-", Level::Sum},
      {"*", Level::Product},       {"/", Level::Product},       {"//", Level::Product},
      {"%", Level::Product},       {"^", Level::Power},         {"**", Level::Power},
      {"at", Level::Zone}};
  const std::string& key = peek().key;
  const auto found = kLevels.find(key);
  if (found == kLevels.end() || found->second <= level) return nullptr;
  const Level own = found->second;
  if (key == "or" || key == "and") return chain(left, own);
  if (own == Level::Is) return is_test(left);
  if (own == Level::Pattern) return pattern_test(left);
  if (own == Level::Zone) {
    if (!accept("at", "time")) return nullptr;
    expect("zone");
    return call(left->span, "at time zone", {left, expression(own)});
  }
  advance();
  if (own == Level::Comparison)
    return comparison(left, key == "==" ? "=" : key == "!=" ? "<>" : key);
  const bool is_negated = key.starts_with('!');
  const ExpressionPtr result =
      call(left->span, key.substr(is_negated ? 1 : 0), {left, expression(own)});
  return is_negated ? call(left->span, "not", {result}) : result;
}

// All operands of a run of AND or OR go into one call, so that generated SQL may have thousands.
ExpressionPtr Parser::chain(const ExpressionPtr& left, Level level) {
  const std::string& key = peek().key;
  Expressions operands{left};
  while (accept(key)) operands.push_back(expression(level));
  return call(left->span, key, std::move(operands));
}

ExpressionPtr Parser::comparison(const ExpressionPtr& left, const std::string& symbol) {
  if (symbol != "<=>" && is_at_any({"any", "some", "all"}) && is_at("(", 1)) {
    // x < ALL (...) is NOT x >= ANY (...), in three-valued logic too.
    const bool is_all = advance().key == "all";
    const std::string test = is_all ? opposite_of(symbol) : symbol;
    const ExpressionPtr any =
        is_at_query(1) ? finish({.kind = Kind::Any,
                                 .span = left->span,
                                 .name = test,
                                 .arguments = fields_of(left),
                                 .query = query_in_parentheses()})
                       : call(left->span, "any", {left, in_parentheses()}, {{"operator", test}});
    return is_all ? call(left->span, "not", {any}) : any;
  }
  const ExpressionPtr right = expression(Level::Comparison);
  if (left->kind != Kind::Row || right->kind != Kind::Row)
    return call(left->span, symbol, {left, right});
  Expressions fields = left->arguments;
  append_fields(fields, right, fields.size());
  return call(left->span, "compare rows", std::move(fields), {{"operator", symbol}});
}

ExpressionPtr Parser::is_test(const ExpressionPtr& left) {
  if (accept("isnull")) return call(left->span, "is null", {left});
  if (accept("notnull")) return call(left->span, "is not null", {left});
  expect("is");
  bool is_negated = accept("not");
  if (accept("null") || accept("unknown"))
    return call(left->span, is_negated ? "is not null" : "is null", {left});
  ExpressionPtr test;
  if (accept("distinct", "from")) {
    test = comparison(left, "<=>");
    is_negated = !is_negated;
  } else if (is_at_any({"true", "false"})) {
    test = call(left->span, "is " + advance().key, {left});
  } else {
    refuse("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
  }
  return is_negated ? call(left->span, "not", {test}) : test;
}

ExpressionPtr Parser::pattern_test(const ExpressionPtr& left) {
  if (accept("not", "null")) return call(left->span, "is not null", {left});
  const bool is_negated = accept("not");
  ExpressionPtr test;
  if (accept("in")) {
    test = membership(left);
  } else if (accept("between")) {
    const bool is_symmetric = accept("symmetric");
    const ExpressionPtr low = expression(Level::Pattern);
    expect("and");
    test = call(left->span, is_symmetric ? "between symmetric" : "between",
                {left, low, expression(Level::Pattern)});
  } else if (is_at_any({"like", "ilike", "regexp", "rlike", "similar", "glob"})) {
    const std::string& word = advance().key;
    if (word == "similar") expect("to");
    Expressions operands{left, expression(Level::Pattern)};
    if (accept("escape")) operands.push_back(expression(Level::Pattern));
    test = call(left->span, word == "similar" ? "similar to" : word, std::move(operands));
  } else {
    refuse("IN, BETWEEN or LIKE");
  }
  return is_negated ? call(left->span, "not", {test}) : test;
}

ExpressionPtr Parser::membership(const ExpressionPtr& left) {
  if (!is_at("("))
    return call(left->span, "any", {left, expression(Level::Pattern)}, {{"operator", "="}});
  Expressions fields = fields_of(left);
  if (is_at_query(1)) {
    return finish({.kind = Kind::Any,
                   .span = left->span,
                   .name = "=",
                   .arguments = fields,
                   .query = query_in_parentheses()});
  }
  const size_t width = fields.size();
  expect("(");
  if (!is_at(")")) list_of([&] { append_fields(fields, expression(), width); });
  expect(")");
  return call(left->span, "in", std::move(fields), {{"width", width}});
}

ExpressionPtr Parser::postfixed(ExpressionPtr value) {
  while (true) {
    if (accept("::")) {
      value = call(value->span, "cast", {value}, {{"dtype", type()}});
    } else if (accept("[")) {
      value = subscript(value);
    } else if (!accept(".")) {
      return value;
    } else if (is_at("(", 1)) {
      value = function_call(value);
    } else {
      value = call(value->span, ".", {value}, {{"names", identifier().name}});
    }
  }
}

// A slice's missing start is 1, and its missing end is -1.
ExpressionPtr Parser::subscript(const ExpressionPtr& value) {
  Expressions operands{value, is_at(":") ? literal(peek().span, 1) : expression()};
  const bool is_slice = accept(":");
  if (is_slice) operands.push_back(is_at_any({"]", ":"}) ? literal(peek().span, -1) : expression());
  if (is_slice && accept(":")) operands.push_back(expression());
  expect("]");
  return call(value->span, is_slice ? "[:]" : "[]", std::move(operands));
}

}  // namespace frazil::sql_frontend
