// Aggregates over window frames.
#pragma once

#include "frazil/expr/bound.h"

namespace frazil {

// For each row, the value of `aggregate` on the rows of its frame. `frame` holds the arguments that
// function/window/frames.h describes.
BoundPtr bind_framed(const BoundPtr& aggregate, std::span<const BoundPtr> frame);

}  // namespace frazil
