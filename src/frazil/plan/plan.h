// The logical plan: a tree of nodes that read and define columns by id.
//
// Names exist only in the result's schema. A node passes on every column of its inputs unless it
// says otherwise, until prune_columns() lists in `outputs` those that are used. Expressions are
// elementwise, except in Aggregate, Window and WholeColumns.
#pragma once

#include <deque>

#include "frazil/algorithm/sort.h"
#include "frazil/expr/binder.h"
#include "frazil/expr/evaluator.h"
#include "frazil/plan/runtime_filter.h"
#include "frazil/plan/source.h"

namespace frazil {

struct Node;
struct SharedPlan;

struct Scan {
  struct Read {
    ColumnId id;
    size_t source;  // A position in the dataset, or an id in the shared plan.
  };
  struct KeyFilter {
    ColumnId column;
    RuntimeFilterId filter;
    bool keeps_groups_whole = false;  // It must drop all rows of a key, or none.
  };

  std::shared_ptr<const Source> source;
  std::shared_ptr<const Dataset> dataset;
  SharedPlan* shared = nullptr;  // Instead of the two above.
  std::vector<Read> columns;
  std::vector<BoundPtr> filters;
  std::vector<KeyFilter> key_filters;
  // Applies before the filters, and only where the dataset knows its morsels' rows.
  size_t first_row = 0;
  size_t max_rows = SIZE_MAX;
  // One task's share, on a cluster.
  size_t first_morsel = 0;
  size_t end_morsel = SIZE_MAX;
  // Set if it reads the last round of that Recursion. Its dataset then only has the schema.
  std::optional<uint32_t> round_of;

  // The `source` of one of its columns, and those of all by their ids.
  size_t source_of(ColumnId id) const;
  ColumnMap sources() const;
};

// A fallible predicate sees only the rows that passed those before it.
struct Filter {
  std::vector<BoundPtr> predicates;
};

// A filter that must see all the rows that it was written for, so that no pass moves anything past
// it.
struct Check {
  std::vector<BoundPtr> predicates;
};

// A definition may read those before it.
struct Compute {
  std::vector<Definition> definitions;

  const BoundPtr& value_of(ColumnId id) const;  // It must define that column.
};

struct Slice {
  int64_t offset;  // Negative from the end.
  size_t length;

  // The first row and the number of rows that it picks from that many.
  std::pair<size_t, size_t> within(size_t rows) const;
};

struct RowIndex {
  ColumnId id;
  size_t offset;
};

// Defines a UInt64 column that increases from row to row, by steps that mean nothing.
struct RowOrder {
  ColumnId id;
  std::optional<uint64_t> first = {};  // If set, it counts up from this, whatever the batches.
};

// Repeats each row for the elements of its lists, which must be equally many.
struct Explode {
  std::vector<ColumnId> keys;  // The lists,
  std::vector<ColumnId> ids;   // and their elements.
  bool empty_as_null;
  bool keep_nulls;
};

// Passes its rows on, and fails by the end unless `column` ascends among those with equal keys.
struct CheckOrder {
  std::vector<ColumnId> keys;
  ColumnId column;
  std::string operation;  // That needs the order, for messages.
  bool refuses_nulls = false;
};

// Stable.
struct Sort {
  std::vector<ColumnId> keys;
  std::vector<SortOrder> orders;
  size_t limit = SIZE_MAX;
  bool breaks_all_ties = false;  // Rows with equal keys are equal in all that is read of them.
};

// Passes on only the keys. Each definition gives one value for a group. Without keys there is
// always one row.
struct Aggregate {
  std::vector<ColumnId> keys;
  std::vector<Definition> definitions;
  bool maintain_order = false;
  std::optional<ColumnId> first_row = {};  // The definition that only a sort into that order reads.

  // Whether all definitions are reductions of elementwise expressions, which need no rows kept.
  bool is_streaming() const;
  std::vector<ColumnId> columns() const;  // The keys, then the definitions.
};

// Adds columns that need other rows, and keeps the order. With keys, each definition is an `over`
// that has them among its own.
struct Window {
  std::vector<ColumnId> keys;
  std::vector<Definition> definitions;
};

// Passes on nothing; the definitions may change the number of rows.
struct WholeColumns {
  std::vector<Definition> definitions;
};

// A mark join keeps each left row, and adds a Boolean column that says whether it has a match. A
// single join is a left join that fails if a row has two matches, as a scalar subquery must.
enum class JoinKind : uint8_t { Inner, Left, Right, Full, Semi, Anti, Mark, Single };

// A comparison of two columns of one type, from the two sides of a join.
struct Inequality {
  ColumnId left;
  ColumnId right;
  bool left_is_less;
  bool is_strict;
};

// Paired keys have equal types. Without keys, all rows match.
struct Join {
  JoinKind kind = JoinKind::Inner;
  std::vector<ColumnId> left_keys;
  std::vector<ColumnId> right_keys;
  bool nulls_equal = false;
  // By left row, then by right row; right rows without a match come last. As resolved, this is what
  // was promised; after settle_order(), what must be delivered.
  bool keeps_order = false;
  bool builds_left = false;
  bool is_side_forced = false;
  // For each key, the filter that the join fills, if a scan reads it.
  std::vector<std::optional<RuntimeFilterId>> runtime_filters;
  // What the condition or a filter above demands, so that the join may skip pairs that fail it.
  std::vector<Inequality> inequalities;
  // The residual condition: what a pair with equal keys must also pass to be a match. An inner join
  // has a Filter above it instead.
  std::vector<BoundPtr> condition;
  std::optional<ColumnId> mark;

  bool keeps_unmatched_left() const {
    return kind != JoinKind::Inner && kind != JoinKind::Right && kind != JoinKind::Semi;
  }
  bool keeps_unmatched_right() const { return kind == JoinKind::Right || kind == JoinKind::Full; }
  // Whether it only asks if a left row has a match, and so passes on no column of the right.
  bool tests_existence() const {
    return kind == JoinKind::Semi || kind == JoinKind::Anti || kind == JoinKind::Mark;
  }
};

// Gives each left row, in order, one right row or none: the closest by the last key, among those
// that agree on the other keys. Both sides ascend by the last key within those groups.
struct AsOfJoin {
  enum class Strategy : uint8_t { Backward, Forward, Nearest };

  std::vector<ColumnId> left_keys;
  std::vector<ColumnId> right_keys;
  Strategy strategy = Strategy::Backward;
  bool allows_equal = true;
  Scalar tolerance = {};  // Float64 for floats, and else UInt128 in the key's steps; null for none.
};

// One input after another. Passes on nothing.
struct Union {
  std::vector<ColumnId> ids;
  std::vector<std::vector<ColumnId>> sources;  // For each input, a column for each of `ids`.
};

inline constexpr size_t kMaxRecursionRounds = 100'000;

// WITH RECURSIVE. The first input gives the first round of rows. The second reads the last round
// through a Scan, and gives the next, until one is empty. Passes on nothing.
struct Recursion {
  std::vector<ColumnId> ids;
  std::vector<std::vector<ColumnId>> sources;  // As for a Union.
  bool is_distinct;                            // It drops each row that has come before.
  uint32_t number;                             // By which scans name it.
};

// The inputs side by side.
struct Zip {
  bool pads = false;  // With nulls, where otherwise unequal heights are an error.
};

// The root of a plan for several queries, one for each input.
struct Results {
  std::vector<Scope> scopes;
};

struct Node {
  using Operation = std::variant<Scan, Filter, Check, Compute, Slice, RowIndex, RowOrder, Explode,
                                 CheckOrder, Sort, Aggregate, Window, WholeColumns, Join, AsOfJoin,
                                 Union, Recursion, Zip, Results>;

  template <typename T>
  T* as() {
    return std::get_if<T>(&operation);
  }
  template <typename T>
  const T* as() const {
    return std::get_if<T>(&operation);
  }
  // Null for a node that has none.
  std::vector<Definition>* definitions();
  // Whether its values depend on the order of its inputs' rows.
  bool reads_order();
  // The columns that its operation reads, and those that it makes. Either may repeat a column, and
  // a Scan or a Compute reads some that it makes itself.
  void for_each_read(const std::function<void(ColumnId)>& visit) const;
  void for_each_defined(const std::function<void(ColumnId)>& visit) const;
  // Replaces ids, among both of those.
  void rename_columns(const ColumnMap& renamed);

  Operation operation;
  std::vector<Node*> inputs;
  std::vector<ColumnId> outputs;  // Ascending.
  double estimated_rows = 0;      // Zero unless the optimizer needed it.
  // The numbers of the nodes at and below this one; see ColumnOrigins.
  size_t first_number = 0;
  size_t last_number = 0;
  SourceLocation location = {};  // Of the step that it came from.
};

// A tree that runs once, for several scans to read.
struct SharedPlan {
  Node* root;
  size_t number;
  bool is_required = false;  // By the user, so it stays even if only one scan reads it.
};

// Owns its nodes. The resolver and the optimizer change it; a run only reads it, so the same plan
// can run again, or on several threads at once.
class Plan {
 public:
  Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  Node* add(Node::Operation operation, std::vector<Node*> inputs = {});
  // A shared plan may be read only by later ones, so one that `before` reads goes just before it.
  SharedPlan* share(Node* tree, const SharedPlan* before = nullptr);
  ColumnId add_column(Field field);

  void set_type(ColumnId id, DataType type) { fields_[id].type = std::move(type); }

  size_t column_count() const { return fields_.size(); }
  const Field& field(ColumnId id) const { return fields_[id]; }
  BoundPtr column(ColumnId id) const { return bound_column(id, fields_[id]); }
  std::vector<DataType> types(std::span<const ColumnId> ids) const;

  // The roots of all trees, where each comes before the shared plans that it reads.
  std::vector<Node**> trees();
  std::vector<const Node*> roots() const;
  size_t shared_count() const { return shared_.size(); }
  SharedPlan& shared(size_t number) { return *shared_[number]; }
  const SharedPlan& shared(size_t number) const { return *shared_[number]; }
  // Drops those whose root is null, and numbers the others anew.
  void drop_empty_shared_plans();
  // Whether a node of that operation was ever added, which lets passes skip small plans.
  template <typename T>
  bool may_have() const {
    return std::ranges::any_of(nodes_, [](const auto& node) { return node->template as<T>(); });
  }

  Node* root = nullptr;
  Scope result;
  size_t runtime_filter_count = 0;

 private:
  std::vector<std::unique_ptr<Node>> nodes_;
  std::vector<std::unique_ptr<SharedPlan>> shared_;
  std::deque<Field> fields_;
};

// The places that hold the nodes of one tree, parents first and left inputs before right ones.
std::vector<Node**> top_down(Node*& root);
// The nodes themselves, in that order. `input_count` may leave out a node's last inputs.
std::vector<const Node*> nodes_of(const Node& root, size_t (*input_count)(const Node&) = nullptr);

std::vector<BoundPtr> values_of(std::span<const Definition> definitions);

// Whether no two of the node's rows agree on all of `keys`. False when that is not evident.
bool is_unique_on(const Node* node, std::span<const ColumnId> keys);

// Whether values that are one key can yet be told apart, as floats can by the sign of zero.
bool has_distinct_equals(const DataType& type);

template <typename... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
template <typename... Visitors>
Overloaded(Visitors...) -> Overloaded<Visitors...>;

}  // namespace frazil
