// What operators work on: literals, names, stars, and the forms that start with a keyword.
#include <charconv>

#include "frazil/frontend/sql/like_pattern.h"
#include "frazil/frontend/sql/parser.h"

namespace frazil::sql_frontend {
namespace {

using Kind = Expression::Kind;

// None past 128 bits.
std::optional<uint128_t> magnitude_of(std::string_view digits) {
  uint128_t value = 0;
  for (const char digit : digits) {
    if (__builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, digit - '0', &value))
      return std::nullopt;
  }
  return value;
}

// An integer of the narrowest type from Int32 up; a Decimal if it has a point; a Float64 if it has
// an exponent or none of those holds it.
Scalar number_value(const std::string& text, bool is_negative) {
  constexpr uint128_t kSignBit = uint128_t{1} << 127;
  const size_t point = text.find('.');
  std::string digits = text;
  if (point != std::string::npos) digits.erase(point, 1);
  const auto scale = static_cast<int>(point == std::string::npos ? 0 : digits.size() - point);
  digits.erase(0, digits.find_first_not_of('0'));
  const int precision = std::max({static_cast<int>(digits.size()), scale, 1});
  const bool may_be_exact = text.find('e') == std::string::npos &&
                            (point == std::string::npos || precision <= kMaxDecimalPrecision);
  const std::optional<uint128_t> magnitude = may_be_exact ? magnitude_of(digits) : std::nullopt;
  if (!magnitude || (is_negative && *magnitude > kSignBit)) {
    double value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc())
      fail<SQLSyntaxError>("this number is out of range");
    return is_negative ? -value : value;
  }
  if (!is_negative && *magnitude >= kSignBit) return *magnitude;
  const auto value = static_cast<int128_t>(is_negative ? -*magnitude : *magnitude);
  if (point != std::string::npos) return {Decimal(precision, scale), value};
  if (value >= INT32_MIN && value <= INT32_MAX) return static_cast<int32_t>(value);
  if (value >= INT64_MIN && value <= INT64_MAX) return static_cast<int64_t>(value);
  return value;
}

bool is_interval_unit(std::string_view word) {
  if (word.ends_with('s')) word.remove_suffix(1);
  for (const std::string_view unit :
       {"year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond",
        "microsecond", "nanosecond", "decade", "century", "centurie", "millennium", "millennia"}) {
    if (word == unit) return true;
  }
  return false;
}

}  // namespace

ExpressionPtr Parser::operand() {
  const Token& token = peek();
  const Span start = token.span;
  switch (token.kind) {
    case Token::Kind::Number: return number(start, /*is_negative=*/false);
    case Token::Kind::Text: return literal(start, advance().value);
    case Token::Kind::Bytes: return literal(start, Scalar(advance().value, Binary));
    case Token::Kind::Parameter: return parameter(start, advance().value);
    default: break;
  }
  if (accept(":")) return parameter(start, identifier().name);
  if (accept("#")) {
    const auto position = static_cast<size_t>(small_number()) - 1;
    return finish({.kind = Kind::Column, .span = start, .position = position});
  }
  if (is_at("(")) return in_parentheses();
  if (is_at("[")) return list_literal(start);
  if (is_at("{")) return struct_literal();
  if (accept("*")) return star(start, {});
  if (!is_at_name()) refuse("an expression");
  if (ExpressionPtr special = keyword_operand()) return special;
  return is_at("(", 1) ? function_call() : name_or_star();
}

ExpressionPtr Parser::number(const Span& start, bool is_negative) {
  const Token& token = advance();
  return literal(start, pointing_errors_to(token.span,
                                           [&] { return number_value(token.value, is_negative); }));
}

ExpressionPtr Parser::parameter(const Span& start, std::string name) {
  if (name.empty()) {
    statement_.question_marks.push_back(start.begin);
    name = std::to_string(statement_.question_marks.size());
  }
  const auto found = parameters_.find(name);
  if (found == parameters_.end() && !allows_missing_values_)
    fail_at<SQLInterfaceError>(span_from(start), "no value was given for parameter {}", name);
  const ExprPtr value = found != parameters_.end() ? found->second : make_literal(Scalar());
  if (used_parameters_.emplace(name, value).second) statement_.parameter_names.push_back(name);
  return finish({.kind = Kind::Parameter, .span = start, .value = value});
}

ExpressionPtr Parser::in_parentheses() {
  const Span start = peek().span;
  if (is_at_query(1))
    return finish({.kind = Kind::Subquery, .span = start, .query = query_in_parentheses()});
  expect("(");
  Expressions values = expressions();
  expect(")");
  if (values.size() > 1) return finish({Kind::Row, start, "row", std::move(values)});
  // The parentheses belong to the span of whatever starts with this operand.
  Expression inner = *values[0];
  inner.span = start;
  return finish(std::move(inner));
}

// Null if the word is an ordinary name here.
ExpressionPtr Parser::keyword_operand() {
  const Span start = peek().span;
  if (accept("null")) return literal(start, Scalar());
  if (is_at_any({"true", "false"})) return literal(start, advance().key == "true");
  if (is_at("case")) return case_expression();
  if (is_at("columns") && is_at("(", 1)) return columns_call();
  if (is_at("exists") && is_at("(", 1)) {
    advance();
    return finish({.kind = Kind::Exists, .span = start, .query = query_in_parentheses()});
  }
  if (is_at("array") && is_at("[", 1)) {
    advance();
    return list_literal(start);
  }
  if (is_at("array") && is_at("(", 1) && is_at_query(2)) {
    advance();
    return finish(
        {.kind = Kind::Subquery, .span = start, .name = "array", .query = query_in_parentheses()});
  }
  if (is_at("map") && is_at("{", 1)) return map_literal();
  const Token::Kind next = peek(1).kind;
  const bool has_value = next == Token::Kind::Text || next == Token::Kind::Parameter;
  if (is_at("interval") && (has_value || next == Token::Kind::Number || is_at("(", 1) ||
                            (is_at("-", 1) && is_interval_unit(peek(3).key))))
    return interval();
  if (is_at_any({"date", "time", "timestamp", "timestamptz", "datetime"}) &&
      (has_value || (is_at_any({"with", "without"}, 1) && is_at("time", 2)))) {
    const DataType target = type();
    return call(start, "cast", {operand()}, {{"dtype", target}});
  }
  if (is_at_any(
          {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}) &&
      !is_at("(", 1))
    return call(start, advance().key, {});
  return nullptr;
}

ExpressionPtr Parser::case_expression() {
  const Span start = advance().span;
  const bool has_subject = !is_at("when");
  Expressions parts;
  if (has_subject) parts.push_back(expression());
  if (!is_at("when")) refuse("WHEN");
  while (accept("when")) {
    parts.push_back(expression());
    expect("then");
    parts.push_back(expression());
  }
  parts.push_back(accept("else") ? expression() : literal(peek().span, Scalar()));
  expect("end");
  return call(start, has_subject ? "case of" : "case", std::move(parts));
}

// INTERVAL '1 day', or a count and a unit, which are put together as such a text.
ExpressionPtr Parser::interval() {
  const Span start = advance().span;
  // In INTERVAL '1 day'::text, the cast is of the interval.
  ExpressionPtr text = peek().kind == Token::Kind::Text ? operand() : expression(Level::Sign);
  if (is_interval_unit(peek().key)) {
    const Token& unit = advance();
    text = call(start, "||", {text, literal(unit.span, " " + unit.key)});
    // The precision of the leading field, as in INTERVAL '90' DAY (3), only limits the text.
    if (is_at("(")) type_parameter();
  }
  return finish({Kind::Interval, start, "interval", {text}});
}

ExpressionPtr Parser::list_literal(const Span& start) {
  expect("[");
  Expressions elements = is_at("]") ? Expressions() : expressions();
  if (elements.size() == 1 && accept("for")) return comprehension(start, elements[0]);
  expect("]");
  return call(start, "list_value", std::move(elements));
}

// The rest of [value FOR x IN list IF condition].
ExpressionPtr Parser::comprehension(const Span& start, const ExpressionPtr& value) {
  const std::vector<std::string> parameters{identifier().name};
  const auto lambda_of = [&](const ExpressionPtr& body) {
    return finish({.kind = Kind::Lambda, .span = start, .arguments = {body}, .path = parameters});
  };
  expect("in");
  ExpressionPtr list = expression();
  if (accept("if")) list = call(start, "list_filter", {list, lambda_of(expression())});
  expect("]");
  return call(start, "list_transform", {list, lambda_of(value)});
}

ExpressionPtr Parser::map_literal() {
  const Span start = advance().span;
  expect("{");
  Expressions keys;
  Expressions values;
  if (!is_at("}")) {
    list_of([&] {
      keys.push_back(expression());
      expect(":");
      values.push_back(expression());
    });
  }
  expect("}");
  return call(start, "map", {call(start, "list_value", keys), call(start, "list_value", values)});
}

ExpressionPtr Parser::struct_literal() {
  const Span start = advance().span;
  std::vector<std::string> names;
  Expressions values;
  list_of([&] {
    names.push_back(peek().kind == Token::Kind::Text ? advance().value : identifier().name);
    expect(":");
    values.push_back(expression());
  });
  expect("}");
  return call(start, "struct_pack", std::move(values), {{"names", names}});
}

ExpressionPtr Parser::name_or_star() {
  const Span start = peek().span;
  std::vector<std::string> path{identifier().name};
  // In a.upper(), the last part is a function.
  while (is_at(".") && (is_at("*", 1) || !is_at("(", 2))) {
    advance();
    if (accept("*")) return star(start, std::move(path));
    path.push_back(identifier().name);
  }
  return finish({.kind = Kind::Name, .span = start, .path = std::move(path)});
}

ExpressionPtr Parser::star(const Span& start, std::vector<std::string> path) {
  const auto filter = std::make_shared<StarFilter>();
  const auto one_or_list = [&](const std::function<void()>& read) {
    if (!accept("(")) return read();
    list_of(read);
    expect(")");
  };
  const auto read_aliased = [&](std::vector<Aliased>& list) {
    one_or_list([&] {
      list.push_back({expression(), alias()});
      if (!list.back().alias) refuse("AS");
    });
  };
  while (true) {
    if (is_at_any({"like", "ilike"}) && peek(1).kind == Token::Kind::Text) {
      const bool ignores_case = advance().key == "ilike";
      filter->pattern = like_to_regex(advance().value, "\\", ignores_case);
    } else if (is_at("exclude") || (is_at("except") && is_at("(", 1) && !is_at_query(2))) {
      advance();
      one_or_list([&] { filter->excluded.push_back(name_or_star()); });
    } else if (accept("replace")) {
      read_aliased(filter->replaced);
    } else if (accept("rename")) {
      read_aliased(filter->renamed);
    } else {
      return finish({.kind = Kind::Star, .span = start, .path = std::move(path), .star = filter});
    }
  }
}

// COLUMNS('pattern'), COLUMNS(['a', 'b']) or COLUMNS(* ...).
ExpressionPtr Parser::columns_call() {
  Expression node{Kind::Star, advance().span, "columns"};
  expect("(");
  const auto filter = std::make_shared<StarFilter>();
  node.star = filter;
  if (peek().kind == Token::Kind::Text) {
    filter->pattern = advance().value;
  } else if (accept("[")) {
    list_of([&] {
      if (peek().kind != Token::Kind::Text) refuse("a column's name in quotes");
      filter->listed.push_back({peek().value, advance().span});
    });
    expect("]");
  } else {
    const ExpressionPtr all = expression();
    if (all->kind != Kind::Star)
      fail_at(all->span, "COLUMNS takes a pattern, a list of names or *");
    node.path = all->path;
    node.star = all->star;
  }
  expect(")");
  return finish(std::move(node));
}

}  // namespace frazil::sql_frontend
