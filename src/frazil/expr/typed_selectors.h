// The kinds of selector that depend on the types of expressions: "fields" and "piped".
#pragma once

#include "frazil/column/schema.h"
#include "frazil/syntax/expr_node.h"

namespace frazil {

// The expressions that such a selector expands to. Its arguments must hold no selector.
std::vector<ExprPtr> expand_typed_selector(const ExprNode& node, const Schema& schema);

}  // namespace frazil
