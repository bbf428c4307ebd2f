// Turns an expression that holds selectors into one expression for each column that they match.
#pragma once

#include "frazil/base/export.h"
#include "frazil/column/schema.h"
#include "frazil/syntax/expr_node.h"

namespace frazil {

// `hidden` is as for select_columns.
FRAZIL_EXPORT std::vector<ExprPtr> expand_selectors(const ExprPtr& expression, const Schema& schema,
                                                    std::span<const std::string> hidden = {});

}  // namespace frazil
