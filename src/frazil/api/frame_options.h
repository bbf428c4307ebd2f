// The arguments of frame methods. Names, values and defaults are those of Python's keywords, and
// the structs are meant for designated initialisers: `{.how = "left"}`.
#pragma once

#include <map>
#include <source_location>

#include "frazil/api/expr.h"
#include "frazil/base/export.h"
#include "frazil/column/schema.h"

namespace frazil {

// One expression or column name, or several: `"a"`, `col("a") + 1`, `{"a", col("b").sum()}`.
class FRAZIL_EXPORT ExprList {
 public:
  using Place = std::source_location;
  // NOLINTBEGIN(*-explicit-constructor): arguments should read as themselves
  ExprList() = default;
  ExprList(std::initializer_list<IntoExpr> items, Place place = Place::current());
  ExprList(const Expr& expression, Place place = Place::current())
      : nodes_{expression.node()}, place_(place) {}
  ExprList(const char* name, Place place = Place::current()) : ExprList(std::string(name), place) {}
  ExprList(const std::string& name, Place place = Place::current())
      : ExprList(std::vector{name}, place) {}
  ExprList(const std::vector<std::string>& names, Place place = Place::current());
  ExprList(const std::vector<Expr>& expressions, Place place = Place::current());
  ExprList(std::vector<ExprPtr> nodes) : nodes_(std::move(nodes)) {}
  // NOLINTEND(*-explicit-constructor)

  const std::vector<ExprPtr>& nodes() const { return nodes_; }
  // Where it was written, which an error in its step then names.
  Place place() const { return place_; }
  // The columns that these names and selectors pick, each once.
  std::vector<std::string> names_in(const Schema& schema) const;

 private:
  std::vector<ExprPtr> nodes_;
  Place place_;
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
  // The name of a last column that says "left_only", "right_only" or "both".
  std::optional<std::string> indicator = {};
};

// Without keys, rows are matched by position.
struct UpdateOptions {
  std::vector<std::string> on = {};
  std::string how = "left";  // Or "inner", "full".
  std::vector<std::string> left_on = {};
  std::vector<std::string> right_on = {};
  bool include_nulls = false;
  std::string maintain_order = "left";
};

struct UnpivotOptions {
  std::optional<ExprList> on = {};  // By default all but the index.
  ExprList index = {};
  std::string variable_name = "variable";
  std::string value_name = "value";
};

struct PivotOptions {
  // One of these may be left out, and is then all other columns.
  std::optional<ExprList> index = {};
  std::optional<ExprList> values = {};
  // Over `element()`. Without it, a cell may have at most one value.
  std::optional<Expr> aggregate_function = {};
  bool maintain_order = true;
  bool sort_columns = false;
  std::string separator = "_";
  bool combine_names = false;  // Prefixes the name of the values even if there is only one.
};

// How a column may differ from the one that a schema asks for.
struct ColumnMatch {
  std::optional<Expr> if_missing = {};
  bool insert_fields = false;
  bool ignore_fields = false;
  bool upcast_integers = false;
  bool upcast_floats = false;
};

struct MatchOptions {
  bool ignore_columns = false;  // Those that the schema lacks.
  ColumnMatch columns = {};
  std::map<std::string, ColumnMatch> by_column = {};
};

struct DescribeOptions {
  std::vector<double> percentiles = {0.25, 0.5, 0.75};
  std::string interpolation = "nearest";
};

struct DummyOptions {
  ExprList columns = "*";
  std::string separator = "_";
  bool drop_first = false;
  bool drop_nulls = false;
};

struct TransposeOptions {
  std::optional<std::string> header_name = {};  // Of a first column with the old names.
  std::optional<std::vector<std::string>> column_names = {};
};

}  // namespace frazil
