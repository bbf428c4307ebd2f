// The recursive-descent parser. Its methods are spread over the parse_*.cpp files by subject.
//
// It never backtracks. Where a parenthesis may open either a query or something else, it looks at
// the token after the one that closes it.
#pragma once

#include "frazil/frontend/sql/lexer.h"
#include "frazil/frontend/sql/parse.h"

namespace frazil::sql_frontend {

class Parser {
 public:
  Parser(const std::string& text, const Parameters& parameters);

  Statement statement();
  Aliased select_item();
  DataType type();
  void expect_end();

  // Each parameter that has no value is then null.
  void allow_missing_values() { allows_missing_values_ = true; }
  const Parameters& used_parameters() const { return used_parameters_; }

 private:
  // How tightly operators bind, as in PostgreSQL.
  // clang-format off
  enum class Level : uint8_t {
    Lowest, Or, And, Not, Is, Comparison, Pattern, Other, Sum, Product, Power, Zone, Sign,
  };
  // clang-format on

  // Counts one level of recursion for as long as it lives.
  class Nesting {
   public:
    explicit Nesting(Parser& parser);
    ~Nesting() { --depth_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;

   private:
    size_t& depth_;
  };

  // Tokens: parser.cpp.
  const Token& peek(size_t ahead = 0) const;
  const Token& advance();
  bool is_at(std::string_view key, size_t ahead = 0) const { return peek(ahead).key == key; }
  bool is_at_any(std::initializer_list<std::string_view> keys, size_t ahead = 0) const;
  bool accept(std::string_view key);
  bool accept(std::string_view first, std::string_view second);
  void expect(std::string_view key);
  [[noreturn]] void refuse(std::string_view expected) const;
  Span span_from(const Span& start) const;
  bool is_at_name(size_t ahead = 0) const;
  bool is_at_query(size_t ahead = 0) const;
  bool is_at_list_end() const;
  Identifier identifier();
  std::vector<Identifier> identifiers_in_parentheses();
  std::optional<Identifier> alias();
  // Calls `read` for each item between commas. The last comma may have no item after it.
  void list_of(const std::function<void()>& read);

  // Operators: parse_operators.cpp.
  ExpressionPtr expression(Level level = Level::Lowest);
  Expressions expressions();
  ExpressionPtr prefixed();
  ExpressionPtr infix(const ExpressionPtr& left, Level level);
  ExpressionPtr chain(const ExpressionPtr& left, Level level);
  ExpressionPtr comparison(const ExpressionPtr& left, const std::string& symbol);
  ExpressionPtr is_test(const ExpressionPtr& left);
  ExpressionPtr pattern_test(const ExpressionPtr& left);
  ExpressionPtr membership(const ExpressionPtr& left);
  ExpressionPtr postfixed(ExpressionPtr value);
  ExpressionPtr subscript(const ExpressionPtr& value);
  ExpressionPtr finish(Expression node) const;
  ExpressionPtr call(const Span& start, std::string name, Expressions arguments,
                     Options options = {}) const;
  ExpressionPtr literal(const Span& start, const Scalar& value) const;

  // Operands: parse_operands.cpp.
  ExpressionPtr operand();
  ExpressionPtr number(const Span& start, bool is_negative);
  ExpressionPtr parameter(const Span& start, std::string name);
  ExpressionPtr in_parentheses();
  ExpressionPtr keyword_operand();
  ExpressionPtr case_expression();
  ExpressionPtr interval();
  ExpressionPtr list_literal(const Span& start);
  ExpressionPtr comprehension(const Span& start, const ExpressionPtr& value);
  ExpressionPtr map_literal();
  ExpressionPtr struct_literal();
  ExpressionPtr name_or_star();
  ExpressionPtr star(const Span& start, std::vector<std::string> path);
  ExpressionPtr columns_call();

  // Calls: parse_calls.cpp.
  ExpressionPtr function_call(ExpressionPtr receiver = nullptr);
  bool special_arguments(Expression& node);
  void trim_arguments(Expression& node);
  void call_arguments(Expression& node);
  ExpressionPtr lambda();
  void call_clauses(Expression& node);
  std::shared_ptr<WindowSpec> window_spec();
  WindowFrame window_frame();
  WindowFrame::Edge frame_edge();

  // Types: parse_types.cpp.
  DataType named_type();
  DataType nested_type();
  int small_number();
  int type_parameter();

  // Queries: parse_query.cpp.
  std::shared_ptr<Query> query();
  QueryPtr query_in_parentheses();
  std::vector<CommonTable> with_clause();
  std::shared_ptr<Query> set_operations(bool only_intersections);
  std::shared_ptr<Query> query_term();
  std::shared_ptr<Query> select();
  void select_clause(Query& query);
  std::shared_ptr<Query> select_all_from(TableRefPtr table) const;
  std::vector<std::vector<size_t>> grouping_element(GroupBy& groups);
  std::vector<size_t> grouping_keys(GroupBy& groups);
  GroupBy group_by();
  void window_clause();
  void resolve_windows(size_t first_use, size_t first_definition);
  std::vector<OrderItem> order_items();
  void limit_clauses(Query& query);

  // Tables: parse_tables.cpp.
  TableRefPtr from_clause();
  TableRefPtr joined_tables();
  std::optional<JoinClause> join_operator();
  void join_condition(JoinClause& join);
  TableRefPtr table();
  std::shared_ptr<TableRef> table_source();
  std::shared_ptr<TableRef> table_name();
  void table_alias(TableRef& table);
  std::shared_ptr<TableRef> pivot(TableRefPtr input);
  std::shared_ptr<Query> pivot_statement();
  std::vector<Aliased> aliased_list();
  Sample sample();

  // Statements: parse_statement.cpp.
  void statement_body();
  void statement_query();
  void table_or_query();
  void create();
  void column_declaration();
  void insert();
  void update();
  void delete_rows();
  void copy();
  ExpressionPtr option_value();
  ExpressionPtr matches_in(const TableRefPtr& tables, const ExpressionPtr& condition,
                           const ExpressionPtr& value) const;
  std::shared_ptr<TableRef> changed_table();

  // OVER name and WINDOW name AS (...), which comes later in the text.
  struct NamedWindow {
    Identifier name;
    std::shared_ptr<WindowSpec> spec;
  };

  std::vector<Token> tokens_;
  std::vector<size_t> closers_;  // For each "(", the position of its ")".
  size_t at_ = 0;
  size_t depth_ = 0;
  mutable size_t deepest_ = 0;  // Of the expressions and queries within the query being read.
  const Parameters& parameters_;
  bool allows_missing_values_ = false;
  Parameters used_parameters_;
  std::vector<NamedWindow> window_uses_;
  std::vector<NamedWindow> window_definitions_;
  std::string_view with_text_;  // The nearest WITH clause around what is being read.
  Statement statement_;
};

}  // namespace frazil::sql_frontend
