// A plan as text: one line for each node, with its inputs indented below it.
#pragma once

#include "frazil/plan/plan.h"

namespace frazil {

// `note` gives what follows each node, in place of its estimated rows.
using NodeNote = std::function<std::string(const Node&)>;
std::string explain(const Plan& plan, const NodeNote& note = {});
// With a line end after each node.
std::string explain_tree(const Plan& plan, const Node& root, size_t indent,
                         const NodeNote& note = {});
std::string describe(const Plan& plan, const Node& node);

}  // namespace frazil
