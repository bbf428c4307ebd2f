// Copies of an expression with parts replaced, and the expressions that are built that way.
#pragma once

#include <functional>

#include "frazil/base/export.h"
#include "frazil/syntax/expr_node.h"

namespace frazil {

// Replaces each outermost node for which `replacement` returns an expression rather than null.
ExprPtr substitute(const ExprPtr& root, const std::function<ExprPtr(const ExprPtr&)>& replacement);

// The names of the columns that it reads, from left to right, each once.
std::vector<std::string> root_names(const ExprPtr& root);

// A call of "list.eval", "list.agg" or the like. In `inner`, the column "" is the list's element.
// Any other column refers to the enclosing row, and becomes an argument of the call.
FRAZIL_EXPORT ExprPtr make_list_call(std::string name, const ExprPtr& lists, const ExprPtr& inner);

// The fields of `structs` that a column or selector matches, as one expression for each.
FRAZIL_EXPORT ExprPtr make_fields(const ExprPtr& structs, const ExprPtr& selector);

// A call of "struct.with_fields" or "struct.eval", where "field" nodes read fields of `structs`.
FRAZIL_EXPORT ExprPtr make_struct_call(std::string name, const ExprPtr& structs,
                                       std::span<const ExprPtr> fields);

// Evaluates `inner` on each row's window of `index`. Takes the options of the function "rolling".
FRAZIL_EXPORT ExprPtr make_rolling(const ExprPtr& inner, const ExprPtr& index,
                                   const Options& options);

}  // namespace frazil
