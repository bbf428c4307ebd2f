// The arguments of frame methods. Names, values and defaults are those of Python's keywords, and
// the structs are meant for designated initialisers: `{.how = "left"}`.
#pragma once

#include "frazil/api/expr.h"
#include "frazil/column/schema.h"

namespace frazil {

// One expression or column name, or several: `"a"`, `col("a") + 1`, `{"a", col("b").sum()}`.
class ExprList {
 public:
  // NOLINTBEGIN(*-explicit-constructor): arguments should read as themselves
  ExprList() = default;
  ExprList(std::initializer_list<IntoExpr> items);
  ExprList(const Expr& expression) : nodes_{expression.node()} {}
  ExprList(const char* name) : ExprList(std::string(name)) {}
  ExprList(const std::string& name) : ExprList(std::vector{name}) {}
  ExprList(const std::vector<std::string>& names);
  ExprList(const std::vector<Expr>& expressions);
  ExprList(std::vector<ExprPtr> nodes) : nodes_(std::move(nodes)) {}
  // NOLINTEND(*-explicit-constructor)

  const std::vector<ExprPtr>& nodes() const { return nodes_; }
  // The columns that these names and selectors pick, each once.
  std::vector<std::string> names_in(const Schema& schema) const;

 private:
  std::vector<ExprPtr> nodes_;
};

// One flag for all keys, or one for each.
struct KeyFlags {
  // NOLINTBEGIN(*-explicit-constructor)
  KeyFlags(bool flag = false) : flags{flag} {}
  KeyFlags(std::initializer_list<bool> each) : flags(each) {}
  KeyFlags(std::vector<bool> each) : flags(std::move(each)) {}
  // NOLINTEND(*-explicit-constructor)

  std::vector<bool> flags;
};

struct SortOptions {
  KeyFlags descending = false;
  KeyFlags nulls_last = false;
};

struct UniqueOptions {
  std::optional<ExprList> subset = {};  // By default all columns.
  std::string keep = "any";             // Or "first", "last", "none".
  bool maintain_order = false;
};

struct JoinOptions {
  ExprList on = {};
  std::string how = "inner";  // Or "left", "right", "full", "semi", "anti", "cross".
  ExprList left_on = {};
  ExprList right_on = {};
  std::string suffix = "_right";
  std::string validate = "m:m";
  bool nulls_equal = false;
  std::optional<bool> coalesce = {};
  std::string maintain_order = "none";
  std::string build_side = "auto";
};

}  // namespace frazil
