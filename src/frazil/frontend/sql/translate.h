// From one node of the syntax tree to an expression of the engine. The query binder and sql_expr
// share this, and differ only in how they translate the node's parts.
#pragma once

#include "frazil/frontend/sql/ast.h"
#include "frazil/frontend/sql/catalog.h"

namespace frazil::sql_frontend {

// What now() and random() read. It is fixed when a statement is made, so that every process which
// plans the statement makes the same plan.
struct Environment {
  static Environment fresh();

  int64_t now;  // Microseconds since 1970, on the local clock.
  int64_t seed;
};

class Translator {
 public:
  explicit Translator(Environment environment) : environment_(environment) {}
  virtual ~Translator() = default;

  // Translates a part of the node, by whatever means.
  virtual ExprPtr part(const Expression& expression) = 0;
  // Likewise, where a constant must have a value for each row, as in sum(1).
  virtual ExprPtr part_for_each_row(const Expression& expression) = 0;

  // For a Call, Row or Interval.
  ExprPtr translate(const Expression& node);
  // An aggregate call without its OVER clause.
  ExprPtr aggregate(const Expression& node);

 private:
  ExprPtr scalar(const Expression& node);
  ExprPtr with_months(const Expression& interval);
  void add_lambda(const Expression& lambda, std::vector<ExprPtr>& captured, Options& options);

  Environment environment_;
};

// The catalog's entry for a Call. Throws if there is none.
const SqlFunction& function_of(const Expression& call);
// Whether it is a call of an aggregate function, without OVER.
bool is_aggregate(const Expression& expression);

// A call with OVER.
ExprPtr translate_window(const Expression& call, Translator& translator);

// For pl.sql_expr: names become columns, and subqueries are refused.
ExprPtr sql_expression(const std::string& text);

}  // namespace frazil::sql_frontend
