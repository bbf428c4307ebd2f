// Stable sorting of rows in memory, by keys of any types and forms.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

struct SortOrder {
  bool descending = false;
  bool nulls_last = false;
};

// The row numbers in sorted order. NaN is the greatest number, a Categorical orders by its labels,
// and an Enum by its codes.
Indices sort_rows(std::span<const Column> keys, std::span<const SortOrder> orders, size_t rows);

// Whether sorting would leave them as they are.
bool are_in_order(std::span<const Column> keys, std::span<const SortOrder> orders, size_t rows);

}  // namespace frazil
