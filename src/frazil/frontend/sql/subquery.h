// Joins a subquery in an expression to the rows that the expression is computed for.
//
//   (SELECT ...)          a single join, or a left join if it cannot have two rows
//   EXISTS, IN and ANY    a mark join; or a semi or anti join, if it is a whole term of a WHERE
#pragma once

#include "frazil/plan/plan.h"

namespace frazil::sql_frontend {

struct Subquery {
  enum class Kind : uint8_t { Scalar, Exists, Any };
  // Whether it defines `result`, or keeps the rows where it is true, or those where it is false.
  enum class Use : uint8_t { Value, KeepsTrue, KeepsFalse };

  Kind kind;
  Node* tree;
  std::vector<ColumnId> columns;
  // For Any: the values on the left, and the comparison of each with its column.
  std::vector<BoundPtr> operands = {};
  std::vector<BoundPtr> comparisons = {};
  Use use = Use::Value;
  ColumnId result = 0;  // For Scalar, this is its column.
};

void attach(Plan& plan, Node*& outer, Subquery subquery);

}  // namespace frazil::sql_frontend
