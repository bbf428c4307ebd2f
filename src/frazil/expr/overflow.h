// What Config::integer_overflow() adds to the calls that may wrap.
#pragma once

#include "frazil/expr/bound.h"

namespace frazil {

bool is_overflow_watched(std::string_view function, const DataType& result);

// `wrapping` is the bound call, or the constant that it gave. `arguments` are as they were written,
// before its casts.
BoundPtr watch_overflow(const std::string& function, const BoundPtr& wrapping,
                        std::vector<BoundPtr> arguments);

}  // namespace frazil
