// An expression whose columns, types and kernels are settled. Immutable, and shared freely.
#pragma once

#include <unordered_map>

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
  bool is_call(std::string_view function) const { return kind == Kind::Call && name == function; }

  Kind kind = Kind::Call;
  DataType type;
  std::string name;  // The function's; or the column's, for messages only.
  ColumnId column = 0;
  Column values;  // Of a literal or a series.
  std::vector<BoundPtr> arguments;
  Options options;
  std::shared_ptr<const Implementation> implementation;

  // These describe the whole tree.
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
// Works out what describes the whole tree.
BoundPtr complete(std::shared_ptr<Bound> node);
// The same call on other arguments of the same types.
BoundPtr with_arguments(const BoundPtr& node, std::vector<BoundPtr> arguments);

// For fold_tree.
inline std::span<const BoundPtr> bound_arguments(const BoundPtr& node) { return node->arguments; }

// Visits each node once, parents first. `visit` says whether to go on to its arguments.
void for_each_node(std::span<const BoundPtr> roots,
                   const std::function<bool(const BoundPtr&)>& visit);
// The columns that they read, each once.
std::vector<ColumnId> columns_of(std::span<const BoundPtr> roots);
inline std::vector<ColumnId> columns_of(const BoundPtr& root) { return columns_of({&root, 1}); }

// Replaces the outermost nodes for which `replacement` gives something.
BoundPtr replace_nodes(const BoundPtr& root,
                       const std::function<BoundPtr(const BoundPtr&)>& replacement);
using ColumnMap = std::unordered_map<ColumnId, ColumnId>;
BoundPtr rename_columns(const BoundPtr& root, const ColumnMap& renamed);

// The operands of a chain of Boolean "and" or "or" calls, left to right.
std::vector<BoundPtr> split_chain(const BoundPtr& root, std::string_view function);

std::string to_string(const BoundPtr& root);
// Says that the error came from this call.
void blame(Error& error, const Bound& call, std::string value = {});

// Makes equal expressions one object, so that pointers compare them.
class Interner {
 public:
  BoundPtr intern(const BoundPtr& root);

 private:
  std::unordered_multimap<size_t, BoundPtr> by_hash_;
  std::unordered_map<const void*, BoundPtr> seen_;
  std::vector<BoundPtr> roots_;  // Keeps the addresses in `seen_` from being reused.
};

}  // namespace frazil
