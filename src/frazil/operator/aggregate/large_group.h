// Aggregates over one group whose rows are too many to load at once.
//
// Reductions stream, `n_unique` partitions the values, and `median` and `quantile` sort them, all
// within the memory limit. Anything else loads the columns that it reads, and fails if they do not
// fit.
#pragma once

#include "frazil/column/batch_store.h"
#include "frazil/expr/bound.h"

namespace frazil {

// One row. `inputs` are the sealed store's columns.
Column aggregate_large_group(const BoundPtr& value, const BatchStore& rows,
                             std::span<const ColumnId> inputs);

}  // namespace frazil
