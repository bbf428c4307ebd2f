// Long lists that many rows share, as after a join or as a group's `implode`. Flattening such a
// column would copy a list for each row, so a call runs once for each list instead, with it as a
// constant.
#pragma once

#include <functional>
#include <optional>

#include "frazil/column/column.h"

namespace frazil {

// Nothing, if no argument is worth that. `apply` gets the arguments for some of the rows.
std::optional<Column> apply_list_by_list(std::span<const Column> arguments, const DataType& type,
                                         const std::function<Column(std::span<Column>)>& apply);

}  // namespace frazil
