// Copies of an expression with parts replaced, and the expressions that are built that way.
#pragma once

#include <functional>

#include "frazil/base/export.h"
#include "frazil/syntax/expr_node.h"

namespace frazil {

// Replaces the outermost nodes for which `replacement` gives something.
ExprPtr substitute(const ExprPtr& root, const std::function<ExprPtr(const ExprPtr&)>& replacement);

// The names of the columns that it reads, from left to right, each once.
std::vector<std::string> root_names(const ExprPtr& root);

// A call of "list.eval" or its kin. In `inner`, the column "" is the element, and other columns are
// the row's values: they become arguments of the call.
FRAZIL_EXPORT ExprPtr make_list_call(std::string name, const ExprPtr& lists, const ExprPtr& inner);

// The fields of `structs` that a column or selector matches, as one expression for each.
FRAZIL_EXPORT ExprPtr make_fields(const ExprPtr& structs, const ExprPtr& selector);

// A call of "struct.with_fields" or "struct.eval", where "field" nodes read fields of `structs`.
FRAZIL_EXPORT ExprPtr make_struct_call(std::string name, const ExprPtr& structs,
                                       std::span<const ExprPtr> fields);

// `inner` on each row's window of `index`, by the options of "rolling_list_by".
FRAZIL_EXPORT ExprPtr make_rolling(const ExprPtr& inner, const ExprPtr& index,
                                   const Options& options);

}  // namespace frazil
