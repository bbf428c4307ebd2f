// Conversion between types: the "cast" function (options `dtype`, `strict`, `wrap_numerical`), for
// code that has a column in hand.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

// Takes any form. A value that does not convert is an error if `strict`, and else null.
Column cast_column(const Column& column, const DataType& type, bool strict = true);

}  // namespace frazil
