// Any expression over each row's window of an index: `x.sum().rolling("time", period="1h")`.
#pragma once

#include "frazil/expr/bound.h"

namespace frazil {

// The options are those of "rolling_sum_by". An expression of several values gives a list.
BoundPtr bind_rolling(const BoundPtr& inner, const BoundPtr& index, const Options& options);

}  // namespace frazil
