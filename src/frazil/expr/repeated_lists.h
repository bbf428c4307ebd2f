// After a join or a group's `implode`, many rows may refer to the same long list. Flattening such a
// column would copy the list for each row, so a call instead runs once for each distinct list,
// which it gets as a constant.
#pragma once

#include <functional>
#include <optional>

#include "frazil/column/column.h"

namespace frazil {

// Returns nothing if no argument repeats its lists enough to gain from this. `apply` is called with
// the arguments of the rows that share one list.
std::optional<Column> apply_list_by_list(std::span<const Column> arguments, const DataType& type,
                                         const std::function<Column(std::span<Column>)>& apply);

}  // namespace frazil
