// The methods behind `.meta()`: what an expression is, as it was written.
#pragma once

#include "frazil/api/expr_namespaces.h"
#include "frazil/base/export.h"
#include "frazil/column/schema.h"

namespace frazil {

class FRAZIL_EXPORT MetaExpr : public ExprNamespace {
 public:
  using ExprNamespace::ExprNamespace;

  bool eq(const Expr& other) const;
  bool ne(const Expr& other) const { return !eq(other); }
  bool has_multiple_outputs() const;
  bool is_column() const;
  bool is_column_selection(bool allow_aliasing = false) const;
  bool is_literal(bool allow_aliasing = false) const;
  bool is_regex_projection() const;
  // None where only a schema can tell.
  std::optional<std::string> output_name() const;
  std::vector<std::string> root_names() const;
  std::vector<Expr> pop() const;  // The arguments of the last call.
  Expr undo_aliases() const;
  std::string tree_format() const;

  // These bind the expression. Without a schema, its columns get the first of a few common types
  // that suits it.
  bool is_scalar(const std::optional<Schema>& schema = {}) const;
  bool is_length_preserving(const std::optional<Schema>& schema = {}) const;
  bool is_known_length(const std::optional<Schema>& schema = {}) const;
  bool is_row_separable(const std::optional<Schema>& schema = {}) const;
};

}  // namespace frazil
