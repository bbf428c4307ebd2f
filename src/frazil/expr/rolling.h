// Any expression over each row's window of an index: `x.sum().rolling("time", period="1h")`.
#pragma once

#include "frazil/expr/bound.h"

namespace frazil {

// Takes the options of the function "rolling". If `inner` is no aggregate, each window gives a
// list.
BoundPtr bind_rolling(const BoundPtr& inner, const BoundPtr& index, const Options& options);

}  // namespace frazil
