// For frames that a user's function made, where the plan already counts on their types.
#pragma once

#include "frazil/api/series.h"

namespace frazil {

// Casts, but throws SchemaError where that would round a number or a time.
Series as_promised(const Series& values, const DataType& type);

}  // namespace frazil
