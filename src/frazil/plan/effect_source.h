// A source without rows or columns, whose scan runs an action: what a sink becomes when it is to
// run later, as a query.
#pragma once

#include <functional>

#include "frazil/plan/source.h"

namespace frazil {

std::shared_ptr<const Source> effect_source(std::string description, std::function<void()> action);

}  // namespace frazil
