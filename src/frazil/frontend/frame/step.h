// A query as the user wrote it: like an expression, a name, inputs and options. Immutable, and
// shared freely. Nothing is checked until it is resolved.
//
//   step            inputs  options (expression lists are lists of ExprPtr)
//   scan            0       its `source`
//   select          1       exprs
//   with_columns    1       exprs
//   filter          1       exprs: all must hold
//   drop            1       exprs (columns or selectors), strict
//   rename          1       old, new, strict
//   with_row_index  1       name, offset
//   slice           1       offset (negative from the end), length (none for the rest)
//   sort            1       by, descending, nulls_last (each one flag, or one for each key)
//   top_k           1       k, by, reverse
//   unique          1       subset (none for all columns), keep, maintain_order
//   group_by        1       keys, exprs, maintain_order
//   explode         1       exprs (columns or selectors), empty_as_null, keep_nulls
//   check           1       exprs, on_fail, rejects (a callback; see check_step.cpp)
//   cache           1
//   concat          1 or more   how
//   join            2       left_on, right_on, how, suffix, validate, nulls_equal, coalesce,
//                           maintain_order, build_side, indicator
//   join_asof       2       on or left_on, right_on; by or by_left, by_right; strategy, suffix,
//                           tolerance, coalesce, allow_exact_matches, check_sortedness
//   join_where      2       exprs, how, suffix
//   merge_sorted    1 or more   key
//   group_by_dynamic  1     index, keys, exprs, every, period, offset, closed, label, start_by,
//                           include_boundaries
//   rolling         1       index, keys, exprs, period, offset, closed
//   upsample        1       index, keys, every
//   results         1 or more   only as the root, for run_queries()
//
// Option values and defaults are those of Polars' keywords.
#pragma once

#include <source_location>

#include "frazil/base/export.h"
#include "frazil/syntax/expr_node.h"

namespace frazil {

class Sink;
class Source;
class Table;
struct Step;
using StepPtr = std::shared_ptr<const Step>;

struct FRAZIL_EXPORT Step {
  ~Step();

  std::string name;
  std::vector<StepPtr> inputs;
  Options options;
  std::shared_ptr<const Source> source;
  // For a scan that stands for a lazy sink: this is where the rows of its one input go.
  std::shared_ptr<const Sink> sink;
  SourceLocation location;
  size_t depth = 1;
};

inline constexpr size_t kMaxPlanDepth = 1'000'000;

// A language binding's way to find the user's line. It then takes the place of `location` below.
FRAZIL_EXPORT void set_step_locator(SourceLocation (*locator)());

FRAZIL_EXPORT StepPtr make_step(std::string name, std::vector<StepPtr> inputs, Options options = {},
                                std::source_location location = {});
FRAZIL_EXPORT StepPtr make_scan(std::shared_ptr<const Source> source);
FRAZIL_EXPORT StepPtr make_scan(Table table);

}  // namespace frazil
