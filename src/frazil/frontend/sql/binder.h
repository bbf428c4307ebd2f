// From the syntax tree of a query to plan nodes. The methods are spread over the bind_*.cpp files.
#pragma once

#include "frazil/frontend/frame/relation.h"
#include "frazil/frontend/sql/block.h"
#include "frazil/frontend/sql/translate.h"

namespace frazil::sql_frontend {

class Binder {
 public:
  // Counts one level of recursion for as long as it lives. The parser limits the depth of the text,
  // but aliases can chain it further.
  class Descent {
   public:
    Descent(Binder& binder, const Span& span);
    ~Descent() { --depth_; }
    Descent(const Descent&) = delete;
    Descent& operator=(const Descent&) = delete;

   private:
    size_t& depth_;
  };

  Binder(Plan& plan, Environment environment) : plan_(plan), environment_(environment) {}

  void add_table(std::string name, const Relation& relation);
  // Tables that the statement does not name, but that a misspelled name may have meant.
  void suggest_tables(std::vector<std::string> names) { other_tables_ = std::move(names); }
  // The result's names are unique, and each of its ids is defined within it. `outer` is the block
  // that it is a subquery of, or null.
  BoundTable bind_query(const Query& query, Block* outer);

  Scalar constant(const Expression& expression, const char* clause);

  Plan& plan() { return plan_; }
  const Environment& environment() const { return environment_; }

 private:
  // A table of the context or of a WITH clause. Each mention reads a copy of `rows`.
  struct KnownTable {
    std::string name;
    BoundTable rows;
  };

  // bind_query.cpp
  void add_common_tables(const Query& query, Block* outer);
  BoundTable bind_body(const Query& query, Block* outer);
  BoundTable bind_values(const Query& query, Block* outer);
  BoundTable read_table(const TableRef& reference);
  std::optional<int64_t> row_count(const ExpressionPtr& expression, const char* clause);

  // bind_sets.cpp
  BoundTable bind_set_operation(const Query& query, Block* outer);
  BoundTable bind_recursion(const CommonTable& table, Block* outer);

  // bind_select.cpp. `input` takes the place of the FROM clause.
  BoundTable bind_select(const Query& query, BoundTable input, Block* outer);
  void bind_group_by(const GroupBy& groups, Block& block);

  // bind_order.cpp
  struct Ordering {
    std::vector<BoundPtr> keys;
    std::vector<SortOrder> orders;
  };
  static std::optional<size_t> item_at_position(const Expression& key, const Block& block);
  BoundPtr bind_output_key(const Expression& key, Block& block, Clause& clause);
  Ordering bind_ordering(const Query& query, Block& block, Clause& clause);
  void order_and_limit(const Query& query, BoundTable& result, Sort sort, Block* outer);
  void limit_by_values(const Query& query, Node*& tree, Block* outer);
  void keep_ties(const Query& query, Node*& tree, const Sort& sort, int64_t rows);

  // bind_tables.cpp
  BoundTable bind_table(const TableRef& reference, Block* outer);
  BoundTable bind_table_function(const TableRef& reference, Block* outer);
  void take_sample(const Sample& sample, BoundTable& table);

  // bind_joins.cpp
  BoundTable bind_join(BoundTable left, const JoinClause& join, Block* outer);

  // bind_pivot.cpp
  BoundTable bind_pivot(const TableRef& reference, Block* outer);
  BoundTable bind_unpivot(const TableRef& reference, Block* outer);

  Plan& plan_;
  Environment environment_;
  std::deque<KnownTable> tables_;  // A later one hides an earlier one of its name.
  std::vector<std::string> other_tables_;
  size_t depth_ = 0;
};

// The items of a select list, with stars and COLUMNS(...) expanded over the columns of FROM.
std::vector<SelectItem> expand_stars(std::span<const Aliased> items, const Plan& plan,
                                     std::span<const NamedColumn> columns);
// An expression that reads the column of FROM at that position.
ExpressionPtr column_at(size_t position, const Span& span);

// Stacks tables whose columns pair up by position, in types that hold all their values.
BoundTable stack_tables(Plan& plan, std::span<BoundTable> tables);

}  // namespace frazil::sql_frontend
