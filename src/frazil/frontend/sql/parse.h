// From SQL text to its syntax tree. These throw SQLInterfaceError for text that does not parse.
#pragma once

#include <map>

#include "frazil/frontend/sql/ast.h"

namespace frazil::sql_frontend {

// The parser and the binder recurse, and these limits keep them within a thread's stack.
inline constexpr size_t kMaxNesting = 128;       // Of parentheses, calls and subqueries.
inline constexpr size_t kMaxChainLength = 1000;  // Of a + b + ..., joins, or set operations.
inline constexpr size_t kMaxGroupingSets = 4096;

// Literals by name. Those for ? and $1 are named "1", "2" and so on.
using Parameters = std::map<std::string, ExprPtr>;

// `used` receives the parameters that the statement mentions.
Statement parse_statement(std::string text, const Parameters& parameters,
                          Parameters* used = nullptr);
// For its shape alone: every parameter is null.
Statement parse_without_values(std::string text);
// One expression, which may have an alias. Its spans point into `text`.
Aliased parse_select_item(const std::string& text);
FRAZIL_EXPORT DataType parse_type(const std::string& text);

}  // namespace frazil::sql_frontend
