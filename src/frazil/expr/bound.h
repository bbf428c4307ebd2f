// A bound expression: its columns are resolved to ids, and its types and kernels are chosen. It is
// immutable, so trees may share nodes and threads may share trees.
#pragma once

#include <unordered_map>

#include "frazil/function/declaration.h"
#include "frazil/function/function.h"

namespace frazil {

// Names one column throughout a plan, whatever the user calls it at each step.
using ColumnId = uint32_t;

struct Bound;
using BoundPtr = std::shared_ptr<const Bound>;

struct Bound {
  enum class Kind : uint8_t {
    Column,
    Literal,
    Series,
    Call,
    // `over`: the arguments are the expression, the partition keys and the order_by keys.
    Window,
  };

  struct Implementation {
    std::variant<Elementwise, Reduction, WholeSegment> kernel;
    bool fallible = false;
    bool reads_order = false;
    SourceLocation location = {};  // Of the step that it was written in.
    // For messages: the user's call, if that was rewritten and this is a part of it.
    ExprPtr part_of = {};
  };

  Bound() = default;
  Bound(const Bound&) = default;
  Bound& operator=(const Bound&) = delete;
  ~Bound();

  // The kernel of a call, if it is of that class.
  template <typename Kernel>
  const Kernel* as() const {
    return implementation ? std::get_if<Kernel>(&implementation->kernel) : nullptr;
  }
  bool is_column() const { return kind == Kind::Column; }
  bool is_literal() const { return kind == Kind::Literal; }
  bool is_call(FunctionId id) const { return function != nullptr && function->id == id; }
  // Whether this is a call of a function that declares the property.
  bool has(Properties property) const { return function != nullptr && function->has(property); }
  // Set for a call of ==, !=, <, <=, > or >=.
  std::optional<Comparator> comparator() const {
    return function != nullptr ? function->comparator : std::nullopt;
  }
  bool is_equality() const { return comparator() && comparator()->is_equality(); }
  // The options with their defaults, for a node that has a `function`.
  DeclaredOptions declared_options() const { return {options, function->options}; }

  Kind kind = Kind::Call;
  DataType type;
  std::string name;  // The function's; or the column's, for messages only.
  ColumnId column = 0;
  Column values;  // Of a literal or a series.
  std::vector<BoundPtr> arguments;
  // The registry's entry, for a window or a call that was bound by name; else null.
  const Declaration* function = nullptr;
  Options options;  // Only those that were given.
  std::shared_ptr<const Implementation> implementation;

  // These summarise this node and all nodes below it.
  ResultLength length = ResultLength::Same;
  bool elementwise = true;
  bool fallible = false;
  bool reads_order = false;
  bool has_callback = false;
  size_t window_depth = 0;
  size_t hash = 0;
};

BoundPtr bound_column(ColumnId id, const Field& field);
BoundPtr bound_literal(const Scalar& value);
BoundPtr bound_series(const Column& values);
// Computes the summary fields of a new node from its kernel and its arguments.
BoundPtr complete(std::shared_ptr<Bound> node);
// The same call on other arguments of the same types.
BoundPtr with_arguments(const BoundPtr& node, std::vector<BoundPtr> arguments);

// For fold_tree.
inline std::span<const BoundPtr> bound_arguments(const BoundPtr& node) { return node->arguments; }

// Visits each node once, parents first. `visit` says whether to go on to its arguments.
void for_each_node(std::span<const BoundPtr> roots,
                   const std::function<bool(const BoundPtr&)>& visit);
// The distinct columns that the expressions read, in order of id.
std::vector<ColumnId> columns_of(std::span<const BoundPtr> roots);
inline std::vector<ColumnId> columns_of(const BoundPtr& root) { return columns_of({&root, 1}); }

// Replaces each outermost node for which `replacement` returns an expression rather than null.
BoundPtr replace_nodes(const BoundPtr& root,
                       const std::function<BoundPtr(const BoundPtr&)>& replacement);
using ColumnMap = std::unordered_map<ColumnId, ColumnId>;
BoundPtr rename_columns(const BoundPtr& root, const ColumnMap& renamed);

// The operands of a chain of Boolean "and" or "or" calls, left to right.
std::vector<BoundPtr> split_chain(const BoundPtr& root, FunctionId connective);

std::string to_string(const BoundPtr& root);
// Adds the call's text, its first column and its source line to the error.
void blame(Error& error, const Bound& call, std::string value = {});

// Finds common subexpressions: equal expressions become one object, and so compare by pointer.
class Interner {
 public:
  BoundPtr intern(const BoundPtr& root);

 private:
  std::unordered_multimap<size_t, BoundPtr> by_hash_;
  std::unordered_map<const void*, BoundPtr> seen_;
  std::vector<BoundPtr> roots_;  // Keeps the addresses in `seen_` from being reused.
};

}  // namespace frazil
