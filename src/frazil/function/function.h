// A function is one bind step, which maps argument types and options to a Binding: the result type,
// the implicit casts and a kernel. Its options and fixed properties are in declaration.h.
//
// The result type is decided by the bind step and nowhere else. The evaluator checks each result
// against it.
#pragma once

#include <functional>

#include "frazil/function/segmented.h"
#include "frazil/syntax/declared_options.h"
#include "frazil/syntax/expr_node.h"

namespace frazil {

struct Argument {
  DataType type;
  std::string name;               // Its output name.
  std::optional<Scalar> literal;  // Set when its value is known already.
  // Whether it is a number written as a bare literal. Its type is then only a default (Int32 or
  // wider; Float64), and yields to the other operand's: `Int8 + 1` is Int8.
  bool untyped = false;
};

struct Call {
  std::string_view name;
  std::span<const Argument> arguments;
  const DeclaredOptions& options;

  const DataType& type(size_t index = 0) const { return arguments[index].type; }
  // Throws InvalidOperationError: this function does not take arguments of these types.
  [[noreturn]] void refuse() const;
};

// A scalar function: each row's result depends only on that row.
//
// The arguments have equal sizes, possibly zero. Each is flat or constant, and at least one is
// flat. The result may have any form. The kernel must not fail on a row whose arguments are all
// null, nor on what a null row happens to hold. Each worker has its own copy, so a mutable lambda
// may keep scratch space.
using Elementwise = std::function<Column(std::span<const Column> arguments)>;

// The running state of a reduction for many groups. One thread uses it at a time.
class Accumulator {
 public:
  virtual ~Accumulator() = default;
  // Grows to `groups`; new ones have seen no row.
  virtual void resize(size_t groups) = 0;
  // Adds row `i` of the flat `arguments` to group `groups[i]`, or to group 0 if `groups` is null.
  virtual void update(std::span<const Column> arguments, const uint32_t* groups, size_t rows) = 0;
  // As update(), where group `first_group + i` has the rows from `offsets[i]` up to the next
  // offset. Worth overriding for runs that are long.
  virtual void update_runs(std::span<const Column> arguments, const Indices& offsets,
                           size_t first_group);
  // As update(), for rows of what export_state() gave.
  virtual void merge(std::span<const Column> state, const uint32_t* groups, size_t rows) = 0;
  // Both return one row for each group, after which the accumulator must not be used. The types of
  // the state must not depend on the data.
  virtual std::vector<Column> export_state() = 0;
  virtual Column finish() = 0;
};

// An aggregate function, whose partial states can be merged in any order. If the Binding
// `reads_order`, a last UInt64 argument is added, which increases with the row's position.
struct Reduction {
  std::function<std::unique_ptr<Accumulator>()> make_accumulator;
  bool skips_nulls = false;  // Null rows make no difference, so a filter may null rows instead.
};

enum class ResultLength : uint8_t { Same, One, Changed };

struct Piecewise;

// A function that needs all rows of a group or window partition at once; such a run of rows is
// called a segment. All arguments are flat and have the same number of segments, and a scalar
// argument has one row in each. `Same` means the length of the first argument.
struct WholeSegment {
  ResultLength length;
  std::function<Segmented(std::span<const Segmented> arguments)> kernel;
  // Set if one long segment can be worked through in pieces; see piecewise.h.
  std::shared_ptr<const Piecewise> piecewise = {};
};

// A macro: the call is replaced by this expression, in which make_argument(i) stands for argument
// `i`. The result type comes from binding the replacement.
struct Rewrite {
  ExprPtr expression;
};

struct Binding {
  DataType type;
  std::variant<Elementwise, Reduction, WholeSegment, Rewrite> implementation;
  // The types that the binder casts the arguments to, strictly; empty to leave them as they are.
  std::vector<DataType> casts = {};
  // Whether some values make the kernel throw. If so, it is never run on a row that an earlier
  // filter or `when` in the query excludes.
  bool fallible = false;
  // Whether the result depends on the order of the rows.
  bool reads_order = false;
  // The output name, if not the first argument's.
  std::optional<std::string> name = {};
};

}  // namespace frazil
