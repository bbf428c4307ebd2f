// A statement as the parser read it. Nothing here has been looked up or typed.
#pragma once

#include <functional>
#include <optional>

#include "frazil/algorithm/sort.h"
#include "frazil/frontend/sql/span.h"
#include "frazil/syntax/expr_node.h"

namespace frazil::sql_frontend {

struct Expression;
struct Query;
struct TableRef;
using ExpressionPtr = std::shared_ptr<const Expression>;
using QueryPtr = std::shared_ptr<const Query>;
using TableRefPtr = std::shared_ptr<const TableRef>;
using Expressions = std::vector<ExpressionPtr>;

struct Identifier {
  std::string name;
  Span span;
};

// `value AS name`, or `name = value`.
struct Aliased {
  ExpressionPtr value;
  std::optional<Identifier> alias = {};
};

struct OrderItem {
  ExpressionPtr key;  // Null for ORDER BY ALL.
  SortOrder order;
};

struct WindowFrame {
  enum class Unit : uint8_t { Rows, Range, Groups };
  enum class Exclusion : uint8_t { None, CurrentRow, Group, Ties };
  struct Edge {
    enum class Kind : uint8_t { First, Preceding, Current, Following, Last };

    Kind kind;
    ExpressionPtr offset = {};  // For Preceding and Following.
  };

  Unit unit = Unit::Range;
  Edge start{Edge::Kind::First};
  Edge end{Edge::Kind::Current};
  Exclusion exclusion = Exclusion::None;
};

// The parser has already merged in the named window, if any, that it builds on.
struct WindowSpec {
  Expressions partition_by;
  std::vector<OrderItem> order_by;
  std::optional<WindowFrame> frame;
};

// What narrows or changes the columns of a `*` or COLUMNS(...).
struct StarFilter {
  std::optional<std::string> pattern;  // A regular expression that names must contain.
  std::vector<Identifier> listed;      // If not empty, only these.
  Expressions excluded;                // Names.
  std::vector<Aliased> replaced;
  std::vector<Aliased> renamed;
};

struct Expression {
  enum class Kind : uint8_t {
    Literal,
    Parameter,
    Name,      // `path` is a.b.c
    Star,      // `path` is what precedes .*
    Column,    // #2, or one column of a star: the column of FROM at `position`.
    Call,      // Also operators and special syntax, under their names in the catalog of functions.
    Row,       // (a, b)
    Lambda,    // `path` has the parameters, and the one argument is the body.
    Interval,  // The one argument is text such as '1 month'.
    Subquery,
    Exists,
    Any,  // (arguments) `name` ANY (query), which is also how IN and ALL are written.
  };

  Kind kind;
  Span span;
  std::string name = {};
  Expressions arguments = {};
  Options options = {};  // What is not an expression, such as a cast's type.
  std::vector<std::string> path = {};
  ExprPtr value = {};  // Of a literal or parameter.
  QueryPtr query = {};
  std::shared_ptr<const StarFilter> star = {};
  size_t position = 0;

  // The clauses of an aggregate or window call.
  bool is_distinct = false;
  bool ignores_nulls = false;
  bool is_within_group = false;  // How `order_by` was written.
  ExpressionPtr filter = {};
  std::vector<OrderItem> order_by = {};
  ExpressionPtr limit = {};
  std::shared_ptr<const WindowSpec> window = {};

  size_t depth = 1;
};

// A call that the binder makes up, rather than one that the text has.
ExpressionPtr call_at(const Span& span, std::string name, Expressions arguments,
                      Options options = {});
// The expressions directly within one, clauses included, but not those of a subquery.
Expressions parts_of(const Expression& expression);
// The first that passes `test` among the expression and its parts at any depth, or null.
const Expression* find_part(const Expression& expression,
                            const std::function<bool(const Expression&)>& test);

struct Sample {
  ExpressionPtr size;
  bool is_percentage;
  ExpressionPtr seed;  // May be null.
};

struct JoinClause {
  enum class Kind : uint8_t { Inner, Left, Right, Full, Semi, Anti, RightSemi, RightAnti };

  Kind kind = Kind::Inner;
  Span span = {};
  TableRefPtr table = {};
  ExpressionPtr on = {};
  std::vector<Identifier> using_columns = {};
  bool is_natural = false;
  bool is_as_of = false;
  bool is_positional = false;
  ExpressionPtr match_condition = {};  // An as-of join's inequality, if it is written apart.
};

// PIVOT (aggregates FOR key IN (values) GROUP BY ...), or UNPIVOT (value FOR key IN (columns)).
struct Pivot {
  std::vector<Aliased> aggregates;
  ExpressionPtr key;
  std::vector<Aliased> values;
  std::optional<Expressions> group_by;
  std::string value_name;  // These are for UNPIVOT.
  bool keeps_nulls = false;
};

struct TableRef {
  enum class Kind : uint8_t { Name, File, Function, Subquery, Joined, Pivot, Unpivot };

  Kind kind;
  Span span;                            // Without the alias.
  std::string name = {};                // Of a table or a function; or a path.
  std::vector<Aliased> arguments = {};  // Of a function. An alias names an option.
  bool has_ordinality = false;
  QueryPtr query = {};
  TableRefPtr first = {};  // What the joins start from, or what is pivoted.
  std::vector<JoinClause> joins = {};
  std::shared_ptr<const Pivot> pivot = {};

  std::string alias = {};
  std::vector<Identifier> column_aliases = {};
  std::optional<Sample> sample = {};
};

struct CommonTable {
  Identifier name;
  std::vector<Identifier> column_aliases;
  QueryPtr query;
  bool is_recursive = false;  // It stands under WITH RECURSIVE, and names itself.
};

struct GroupBy {
  Expressions keys;
  std::vector<std::vector<size_t>> sets;  // Positions in `keys`. A plain GROUP BY has one set.
  bool is_all = false;
};

struct Query {
  // Nested is a query in parentheses, which has clauses both inside and outside them.
  enum class Kind : uint8_t { Select, Values, Union, Intersect, Except, Nested };

  Kind kind;
  Span span;
  std::vector<CommonTable> with = {};

  bool is_distinct = false;  // Also for a set operation without ALL.
  Expressions distinct_on = {};
  std::vector<Aliased> items = {};
  TableRefPtr from = {};
  std::optional<Sample> sample = {};
  ExpressionPtr where = {};
  std::optional<GroupBy> group_by = {};
  ExpressionPtr having = {};
  ExpressionPtr qualify = {};

  std::vector<Expressions> rows = {};  // Of VALUES.
  std::vector<QueryPtr> inputs = {};   // Of a set operation, or the one nested query.
  bool is_by_name = false;

  std::vector<OrderItem> order_by = {};
  ExpressionPtr limit = {};
  ExpressionPtr offset = {};
  bool with_ties = false;

  size_t depth = 1;  // Of a chain of set operations.
};

struct Statement {
  // Change is UPDATE, DELETE or TRUNCATE, whose query gives the table's new rows.
  // clang-format off
  enum class Kind : uint8_t {
    Query, CreateTable, CreateView, Insert, Change, Drop, Copy,
    ShowTables, Describe, Summarize, Explain, ExplainAnalyze, Set,
  };
  // clang-format on

  Kind kind = Kind::Query;
  std::shared_ptr<const std::string> text;
  QueryPtr query;
  Span query_span;             // Text that gives the same `query` if it is parsed alone.
  bool is_bare_table = false;  // As in DESCRIBE t, whose span is a query once FROM precedes it.

  std::vector<Identifier> targets;  // The tables that it makes, changes or drops.
  std::vector<Identifier> columns;  // Those that CREATE or INSERT lists.
  std::vector<DataType> types;      // Of the columns that CREATE TABLE declares.
  ExpressionPtr path;               // Of COPY.
  std::vector<Aliased> options;     // Of COPY, or the one of SET.
  bool replaces = false;
  bool is_conditional = false;  // IF EXISTS, or IF NOT EXISTS.
  bool is_by_name = false;
  bool has_no_rows = false;  // CREATE TABLE ... LIKE

  // Every table name, path and table function in it, in the order of the text.
  std::vector<TableRefPtr> tables;
  // For the first PIVOT that lists no values: where the list would go, and a query for them.
  std::optional<std::pair<size_t, std::string>> open_pivot;
  std::vector<std::string> parameter_names;  // In the order of their first use.
  std::vector<size_t> question_marks;        // Where each ? is in the text.
};

}  // namespace frazil::sql_frontend
