#include "frazil/frontend/sql/parser.h"

#include <algorithm>

namespace frazil::sql_frontend {

Parser::Parser(const std::string& text, const Parameters& parameters)
    : tokens_(tokenize(text)),
      closers_(tokens_.size(), tokens_.size() - 1),
      parameters_(parameters) {
  std::vector<size_t> open;
  for (size_t i = 0; i < tokens_.size(); ++i) {
    if (tokens_[i].key == "(") open.push_back(i);
    if (open.size() > kMaxNesting)
      fail_at<SQLInterfaceError>(tokens_[i].span, "SQL may nest at most {} deep", kMaxNesting);
    if (tokens_[i].key != ")" || open.empty()) continue;
    closers_[open.back()] = i;
    open.pop_back();
  }
}

// One pair of parentheses takes up to two levels, as in a subquery and the expression within it.
Parser::Nesting::Nesting(Parser& parser) : depth_(parser.depth_) {
  if (depth_ > 3 * kMaxNesting)
    fail_at<SQLInterfaceError>(parser.peek().span, "SQL may nest at most {} deep", kMaxNesting);
  ++depth_;
}

const Token& Parser::peek(size_t ahead) const {
  return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
}

const Token& Parser::advance() {
  const Token& token = peek();
  if (token.kind != Token::Kind::End) ++at_;
  return token;
}

bool Parser::is_at_any(std::initializer_list<std::string_view> keys, size_t ahead) const {
  return std::ranges::find(keys, peek(ahead).key) != keys.end();
}

bool Parser::accept(std::string_view key) {
  const bool found = is_at(key);
  if (found) ++at_;
  return found;
}

bool Parser::accept(std::string_view first, std::string_view second) {
  const bool found = is_at(first) && is_at(second, 1);
  if (found) at_ += 2;
  return found;
}

void Parser::expect(std::string_view key) {
  if (accept(key)) return;
  std::string shown(key);
  for (char& letter : shown) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  refuse(shown);
}

void Parser::expect_end() {
  const bool has_semicolon = is_at(";");
  while (is_at(";")) advance();
  if (peek().kind == Token::Kind::End) return;
  if (has_semicolon)
    fail_at<SQLInterfaceError>(peek().span, "one (and only one) statement can be parsed at a time");
  refuse("the end of the statement");
}

void Parser::refuse(std::string_view expected) const {
  static const std::vector<std::string> kKeywords{
      "select", "from",  "where",    "group",  "having", "order",  "limit",  "offset",
      "join",   "union", "distinct", "create", "insert", "update", "delete", "between"};
  const Token& token = peek();
  const std::string found = token.kind == Token::Kind::End ? "the end"
                            : token.key.empty()            ? "this"
                                                           : token.value;
  const bool may_be_misspelled =
      token.kind == Token::Kind::Word && std::ranges::find(kKeywords, token.key) == kKeywords.end();
  fail_unknown<SQLInterfaceError>(
      token.span, fmt::format("sql parser error: expected {}, but found {}", expected, found),
      token.key, std::span(kKeywords).first(may_be_misspelled ? kKeywords.size() : 0));
}

Span Parser::span_from(const Span& start) const {
  return {start.text, start.begin, std::max(start.begin, tokens_[at_ > 0 ? at_ - 1 : 0].span.end)};
}

// These are the only reserved words.
bool Parser::is_at_name(size_t ahead) const {
  if (peek(ahead).kind != Token::Kind::Word) return peek(ahead).kind == Token::Kind::QuotedName;
  if (is_at_any({"group", "order"}, ahead)) return !is_at("by", ahead + 1);
  return !is_at_any({"select", "from", "where", "having", "union", "intersect", "except", "join",
                     "on", "as", "and", "or", "when", "then", "else", "distinct", "with"},
                    ahead);
}

bool Parser::is_at_query(size_t ahead) const {
  for (; is_at("(", ahead); ++ahead) {
    const size_t after = closers_[at_ + ahead] + 1 - at_;
    const bool may_follow_query =
        peek(after).kind == Token::Kind::End ||
        is_at_any({")", ";", "union", "intersect", "except", "order", "limit", "offset", "fetch"},
                  after);
    if (!may_follow_query) return false;
  }
  if (is_at("values", ahead)) return is_at("(", ahead + 1);
  if (is_at_any({"table", "pivot", "unpivot"}, ahead))
    return is_at_name(ahead + 1) || is_at("(", ahead + 1) ||
           peek(ahead + 1).kind == Token::Kind::Text;
  return is_at_any({"select", "with", "from"}, ahead);
}

bool Parser::is_at_list_end() const {
  if (peek().kind == Token::Kind::End || is_at_any({")", "]", "}", ";"})) return true;
  if (is_at_any({"limit", "offset"})) return peek(1).kind == Token::Kind::Number;
  return peek().kind == Token::Kind::Word && !is_at_name();
}

void Parser::list_of(const std::function<void()>& read) {
  read();
  while (accept(",") && !is_at_list_end()) read();
}

Identifier Parser::identifier() {
  if (peek().kind != Token::Kind::Word && peek().kind != Token::Kind::QuotedName) refuse("a name");
  const Token& token = advance();
  return {token.value, token.span};
}

std::vector<Identifier> Parser::identifiers_in_parentheses() {
  std::vector<Identifier> names;
  expect("(");
  list_of([&] { names.push_back(identifier()); });
  expect(")");
  return names;
}

std::optional<Identifier> Parser::alias() {
  const bool is_explicit = accept("as");
  if (peek().kind == Token::Kind::Text) {
    const Token& token = advance();
    return Identifier{token.value, token.span};
  }
  if (is_explicit) return identifier();
  const bool starts_clause =
      is_at_any({"limit",       "offset",   "fetch",   "window", "qualify",    "using",
                 "inner",       "left",     "right",   "full",   "outer",      "cross",
                 "natural",     "semi",     "anti",    "asof",   "positional", "match_condition",
                 "tablesample", "pivot",    "unpivot", "for",    "set",        "to",
                 "into",        "returning"});
  return is_at_name() && !starts_clause ? std::optional(identifier()) : std::nullopt;
}

Statement parse_statement(std::string text, const Parameters& parameters, Parameters* used) {
  const auto owned = std::make_shared<const std::string>(std::move(text));
  Parser parser(*owned, parameters);
  Statement statement = parser.statement();
  statement.text = owned;
  if (used != nullptr) *used = parser.used_parameters();
  return statement;
}

Statement parse_without_values(std::string text) {
  const auto owned = std::make_shared<const std::string>(std::move(text));
  const Parameters none;
  Parser parser(*owned, none);
  parser.allow_missing_values();
  Statement statement = parser.statement();
  statement.text = owned;
  return statement;
}

DataType parse_type(const std::string& text) {
  const Parameters none;
  Parser parser(text, none);
  DataType type = parser.type();
  parser.expect_end();
  return type;
}

Aliased parse_select_item(const std::string& text) {
  const Parameters none;
  Parser parser(text, none);
  Aliased item = parser.select_item();
  parser.expect_end();
  return item;
}

}  // namespace frazil::sql_frontend
