// For rewrites that reach into structs.
#pragma once

#include "frazil/syntax/expr_node.h"

namespace frazil {

ExprPtr make_field(ExprPtr structs, std::string name);

}  // namespace frazil
