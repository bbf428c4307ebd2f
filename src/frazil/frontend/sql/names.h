// The columns of a FROM clause, and how a name finds one.
#pragma once

#include "frazil/frontend/sql/ast.h"
#include "frazil/plan/plan.h"

namespace frazil::sql_frontend {

struct NamedColumn {
  std::string table;  // Empty if no qualifier reaches it.
  std::string name;
  ColumnId id;
  // Set for the two sides of a USING key. Only `*` and a bare name pass them over.
  bool needs_qualifier = false;
};

// What a query, or an item of FROM, is bound to. Unlike a Relation's, its names may repeat.
struct BoundTable {
  Node* node = nullptr;
  std::vector<NamedColumn> columns;
  // Set once a join or a grouping has left the order of its rows open.
  bool is_unordered = false;
};

bool equal_but_for_case(std::string_view left, std::string_view right);

// The position of the name that matches exactly, or else of the one that matches but for case.
// Throws if several do.
std::optional<size_t> find_name(std::span<const std::string> names, const Identifier& wanted);
// Likewise among columns. `table` is empty for a bare name.
std::optional<size_t> find_column(std::span<const NamedColumn> columns, const std::string& table,
                                  const Identifier& wanted);
// Throws ColumnNotFoundError where that gives none.
size_t require_column(std::span<const NamedColumn> columns, const std::string& table,
                      const Identifier& wanted);
[[noreturn]] void fail_no_column(std::span<const NamedColumn> columns, const Identifier& wanted);

// Renames repeated names as Polars does: `a:t` for a column of table t, and else `a:1`, `a:2`.
void make_names_unique(std::span<NamedColumn> columns);
// Gives the table's first columns the names in `aliases`.
void apply_column_aliases(BoundTable& table, std::span<const Identifier> aliases);

}  // namespace frazil::sql_frontend
