// A plan as text: one line for each node, with its inputs indented below it.
#pragma once

#include "frazil/plan/plan.h"

namespace frazil {

std::string explain(Plan& plan);
std::string describe(const Plan& plan, const Node& node);

}  // namespace frazil
