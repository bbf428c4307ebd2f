// The binder turns expressions as the user wrote them into bound expressions. It resolves columns,
// checks options, inserts casts, expands rewrites and folds constants.
#pragma once

#include "frazil/column/schema.h"
#include "frazil/expr/bound.h"

namespace frazil {

// The columns that expressions can name. Two names may stand for one id.
struct Scope {
  Schema schema;
  std::vector<ColumnId> ids;

  void add(Field field, ColumnId id) {
    schema.add(std::move(field));
    ids.push_back(id);
  }
  BoundPtr column(size_t position) const { return bound_column(ids[position], schema[position]); }
};

struct Named {
  BoundPtr value;
  std::string name;
  std::string root;  // The first column that it reads, if any.
  bool untyped = false;
};

// A selector expands to one expression for each column that it matches, so the result may be longer
// or shorter than `expressions`. `hidden` is as for select_columns.
std::vector<Named> bind_expressions(std::span<const ExprPtr> expressions, const Scope& scope,
                                    std::span<const std::string> hidden = {});
std::vector<BoundPtr> values_of(std::span<const Named> expressions);

// Binds a call whose arguments are bound already, as the planner and the optimizer need to.
BoundPtr bind_call(const std::string& function, const std::vector<BoundPtr>& arguments,
                   const Options& options = {});
// Binds an expression in which make_argument(i) stands for `arguments[i]`.
Named bind_over(const ExprPtr& expression, std::span<const Named> arguments);
BoundPtr cast_to(const BoundPtr& value, const DataType& type, bool strict = true);

}  // namespace frazil
