// Readies a resolved plan for the engine. Each pass has a file of its own.
#pragma once

#include "frazil/plan/plan.h"

namespace frazil {

// Without `rewrite`, only what the engine relies on is done: narrowing scans, pruning columns and
// settling order.
void optimize(Plan& plan, bool rewrite);

// The passes, in the order that they run.
void inline_shared_plans(Plan& plan);
void push_filters(Plan& plan);
void share_equal_subplans(Plan& plan);
void push_slices(Plan& plan);
// Says whether it replaced a dataset. The engine relies on it.
bool narrow_scans(Plan& plan);
// Drops what nothing reads, and fills in each node's `outputs`.
void prune_columns(Plan& plan);
// Reads structs' fields as columns. If it says that it did, columns must be pruned again.
bool prune_fields(Plan& plan);
// Decides which joins and groups must deliver their rows in order.
void settle_order(Plan& plan, bool rewrite);
// Chooses the order of joins and the side that each builds.
void plan_joins(Plan& plan);
void group_before_ordering(Plan& plan);
void merge_sorts(Plan& plan);
void place_runtime_filters(Plan& plan);
void find_inequalities(Plan& plan);

}  // namespace frazil
