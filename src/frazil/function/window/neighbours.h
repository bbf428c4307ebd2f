// What fills and interpolation share.
#pragma once

#include "frazil/function/segmented.h"

namespace frazil {

// For each row, the nearest valid one at most `limit` rows before it, or after it if `backward`;
// else RowPicker::kNullRow.
Vector<uint32_t> nearest_valid_rows(const Segmented& input, bool backward, size_t limit);

}  // namespace frazil
