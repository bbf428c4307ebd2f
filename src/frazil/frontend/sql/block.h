// The names that the expressions of one SELECT can see, and the binding of those expressions.
//
// A name is looked up among the columns of the block's FROM clause, then among those of the blocks
// around it, and last among the aliases of their select lists. A column of an outer block is read
// by its id like any other, which leaves it free in the subquery's plan until that is attached.
#pragma once

#include "frazil/frontend/sql/clause.h"
#include "frazil/frontend/sql/grouping.h"
#include "frazil/frontend/sql/names.h"

namespace frazil::sql_frontend {

class Binder;

// One column of a select list, after stars have been expanded.
struct SelectItem {
  ExpressionPtr value;
  std::optional<std::string> alias = {};
  std::string table = {};  // If a star gave it.
};

class Block {
 public:
  Block(Binder& binder, Block* outer, std::vector<NamedColumn> columns);

  Named bind(const Expression& expression, Clause& clause);
  Named bind_item(size_t position, Clause& clause);
  // The terms of a condition. If it `filters` the rows of the block, a term that is only EXISTS or
  // IN gives no predicate, since its join drops the rows.
  std::vector<BoundPtr> bind_condition(const Expression& condition, Clause& clause, bool filters);

  // Whether two expressions of this block are the same, but for how they spell their names.
  bool is_same(const Expression& left, const Expression& right);
  // Whether it holds an aggregate or a window, itself or through an alias.
  bool reads_other_rows(const Expression& expression);
  // Whether a name is that of a column which can be read after any grouping.
  bool can_read(const Expression& name);
  // The select item that a bare name stands for, if no column has that name.
  std::optional<size_t> aliased_item(const Expression& expression);

  // Whether its rows are groups. That is known only once all clauses are bound, since an aggregate
  // in a subquery may belong to this block. Throws if a column was read that the groups lack.
  bool settle_grouping(bool has_group_clause);

  const std::vector<NamedColumn> columns;
  std::vector<SelectItem> items;
  Grouping grouping;
  // For the groups' keys and the aggregates' arguments.
  Clause before_grouping{"GROUP BY or an aggregate"};

 private:
  class PartBinder;

  struct Reference {
    Block* block;
    const NamedColumn* column;            // Null for an alias,
    size_t item;                          // which this is then the position of.
    std::span<const std::string> fields;  // What follows the name: the fields of a struct.
  };

  // Names: block_names.cpp.
  std::optional<Reference> find(const Expression& name);
  std::optional<Reference> find_own_column(const Expression& name);
  std::optional<size_t> find_alias(const Identifier& name) const;
  [[noreturn]] void fail_not_found(const Expression& name) const;
  Named bind_name(const Expression& name);
  std::optional<Named> bind_whole_row(const Expression& name);
  Named read_column(const NamedColumn& column, const Expression& name);
  const Grouping::Key* key_for(const NamedColumn& column) const;
  bool has_groups() const;
  Block& owner_of(const Expression& aggregate);

  // Expressions: block.cpp.
  Named bind(const Expression& expression);
  Named bind_node(const Expression& expression);
  Named bind_call(const Expression& call);
  Named bind_aggregate(const Expression& call);
  Named bind_indicator(const Expression& call);
  Named bind_unnest(const Expression& call);
  Named bind_subquery(const Expression& expression, Subquery::Use use);
  std::optional<size_t> key_matching(const Expression& expression);
  Named await(std::vector<Definition>& waiting, const Named& value, const DataType& type);

  Binder& binder_;
  Plan& plan_;
  Block* outer_;
  Clause* clause_ = nullptr;  // The one being bound.
  bool is_within_aggregate_ = false;
  std::vector<size_t> items_underway_;  // An alias cannot be read within its own item.
  std::unordered_map<size_t, bool> items_reading_other_rows_;
  // The first column that was read after grouping, but is no key.
  std::optional<Identifier> ungrouped_;
};

}  // namespace frazil::sql_frontend
