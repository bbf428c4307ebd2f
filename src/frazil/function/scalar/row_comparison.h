// Compares two columns of one type, row by row. Each is flat or constant.
//
// The order is total: NaN equals itself and is the greatest float, categories order by their codes,
// and nulls inside nested values equal each other and come first. The bits of null rows are
// arbitrary.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

Bitmap equal_rows(const Column& left, const Column& right, bool negate = false);
Bitmap less_rows(const Column& left, const Column& right, bool negate = false);

}  // namespace frazil
