// Expressions and options from Python. An Expr is bound as `_core.Node`.
#pragma once

#include "binding/module.h"
#include "frazil/api/frame_options.h"

namespace frazil::binding {

// A dict of None, bool, int, float, str, data types, Series, nodes, and lists of these.
Options to_options(nb::handle options);

// From a list or tuple of nodes.
std::vector<ExprPtr> to_nodes(nb::handle nodes);

// The literal for any Python value.
ExprPtr to_literal(nb::handle value, nb::handle dtype);

}  // namespace frazil::binding
