// Options such as `descending`, which hold one flag for all keys or one for each.
#pragma once

#include "frazil/algorithm/sort.h"
#include "frazil/syntax/declared_options.h"

namespace frazil {

// Throws ArgumentError for any other number of flags. Without the option, all are false.
std::vector<bool> flags_for_keys(const DeclaredOptions& options, std::string_view name,
                                 size_t keys);
// From `descending` and `nulls_last`.
std::vector<SortOrder> sort_orders(const DeclaredOptions& options, size_t keys);

}  // namespace frazil
