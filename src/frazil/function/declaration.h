// What a function says of itself in the registry: its options, and the properties that hold for
// every call of it. Passes ask for these and never test a function's name.
//
// What depends on the arguments' types, such as whether a call can fail or reads the order of rows,
// is part of the call's Binding instead (function.h).
#pragma once

#include <cstdint>
#include <optional>

#include "frazil/syntax/declared_options.h"

namespace frazil {

// Flags, to be combined with `|`.
enum Properties : uint8_t {
  kNoProperties = 0,
  // It is elementwise, and a null in any argument gives a null result, whatever the types and the
  // options. SQL calls such a function strict. Arithmetic counts, although a null plus a list is a
  // list of nulls: it is rewritten to work on the elements, so no bound call of it takes a list.
  kPropagatesNulls = 1 << 0,
  // Its result is made of its arguments' own values, so an implicit cast of them must not round.
  kPassesValuesOn = 1 << 1,
  // For an integer result it can fail only by overflow, and it takes the option `overflow`.
  kFailsOnlyByOverflow = 1 << 2,
  // It drops or repeats rows, and decides for each row without looking at the others.
  kRowSeparable = 1 << 3,
  // It returns the codes of a Categorical, which differ from one process to another.
  kShowsCategoryCodes = 1 << 4,
  // The APIs need no method for it. Most such functions are parts of rewrites, steps or SQL.
  kInternal = 1 << 5,
};

constexpr Properties operator|(Properties left, Properties right) {
  return static_cast<Properties>(static_cast<unsigned>(left) | static_cast<unsigned>(right));
}

// The relation that one of the six comparisons tests between its two arguments.
struct Comparator {
  // The results for which it holds. `<=` is {.less = true, .equal = true}.
  bool less = false;
  bool equal = false;
  bool greater = false;

  bool is_equality() const { return equal && !less && !greater; }
  // One of <, <=, > and >=.
  bool is_ordering() const { return less != greater; }
  // The same test with its arguments swapped: `a < b` is `b > a`.
  Comparator mirrored() const { return {greater, equal, less}; }
  const char* function_name() const {
    if (!is_ordering()) return equal ? "eq" : "ne";
    if (less) return equal ? "le" : "lt";
    return equal ? "ge" : "gt";
  }
};

// The functions that the binder, a pass or an operator treats in a way of their own, so that no
// property could stand for them. Prefer a property wherever a second function might qualify.
enum class FunctionId : uint8_t {
  Other,
  // The binder and the optimizer know their algebra.
  And,
  Or,
  When,
  Cast,
  EqualOrBothNull,
  IsNull,
  IsNotNull,
  IsIn,
  Add,
  Subtract,
  Multiply,
  Divide,
  // They can become operators, or have an algorithm for segments that exceed memory.
  Filter,
  Sort,
  SortBy,
  Unique,
  Explode,
  Reverse,
  Rank,
  NUnique,
  Quantile,
  // Reductions that can be restated, or have a faster form over a rolling window.
  Len,
  Count,
  Sum,
  ExactSum,
  Min,
  Max,
  First,
  Last,
  Median,
  Var,
  Std,
  // They have no kernel: the binder builds their nodes itself.

  Over,
  Rolling,
  // Parts of other mechanisms: the `check` step, and `list.eval`.
  Check,
  RowValue,
};

struct Declaration {
  OptionSpecs options = {};
  Properties properties = kNoProperties;
  FunctionId id = FunctionId::Other;
  std::optional<Comparator> comparator = {};

  bool has(Properties property) const { return (properties & property) != 0; }
};

}  // namespace frazil
