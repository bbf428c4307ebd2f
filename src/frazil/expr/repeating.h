// Only a scalar is repeated to fit. A column that happens to have one row is not one: repeating it
// would hide a mistake until the day that it has two.
#pragma once

#include "frazil/base/check.h"
#include "frazil/expr/bound.h"

namespace frazil {

// `value` gave `own` rows, and is to stand beside `wanted`.
template <typename Refusal = ShapeError>
void refuse_to_repeat(const BoundPtr& value, size_t own, size_t wanted) {
  if (own != 1 || wanted == 1 || value->length == ResultLength::One) return;
  fail<Refusal>(
      "{} has length 1 where {} rows are needed, and only a scalar is repeated to fit: add "
      "`.first()` or `.item()` to make it one",
      value->kind == Bound::Kind::Series ? "a Series" : to_string(value), wanted);
}

}  // namespace frazil
