// Expressions that stand for several columns.
//
// A "selector" node's option `kind` says what it matches:
//   all
//   names         option `names`, in that order; "^...$" is a pattern and "*" is everything.
//                 A missing name is an error unless `strict` is false
//   dtypes        option `dtypes`, and `type_ids` (see class_of) for types with any parameters
//                 These narrow it: `time_units`; `time_zones` ("" for none, "*" for any); `width`;
//                 and `inner`, a selector that the elements' type must match
//   indices       option `indices`, negative from the end; `strict` as above
//   union, intersection, difference   of its two arguments, each a selector or a column
//
// The binder expands two more kinds, which have expressions as their arguments:
//   fields        those of a struct that the selector in the option `fields` matches
//   piped         what the option `function` makes of the arguments and their types
#pragma once

#include "frazil/base/export.h"
#include "frazil/column/schema.h"
#include "frazil/syntax/expr_node.h"

namespace frazil {

// Whether the node is a selector of the kind "fields" or "piped".
bool is_typed_selector(const ExprNode& node);

// One column for a plain name, and a selector for anything else.
FRAZIL_EXPORT ExprPtr make_columns(const std::vector<std::string>& names);

// The positions that a selector or a column matches. `hidden` columns (the keys of a group_by)
// match only by their name or index.
std::vector<size_t> select_columns(const ExprPtr& selector, const Schema& schema,
                                   std::span<const std::string> hidden = {}, bool strict = true);

}  // namespace frazil
