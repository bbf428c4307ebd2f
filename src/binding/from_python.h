// Columns from Python values. Nested values are taken apart level by level, so that each level is
// one flat run of values, whose type is inferred from all of them.
#pragma once

#include "binding/python_values.h"

namespace frazil::binding {

// Which values may change the type that the first value suggests.
enum class Widening : uint8_t { None, Numbers, Any };

// Where a NaN stands for a missing value, as it does in pandas.
enum class NanIsNull : uint8_t { Never, BesideOtherKinds, Always };

struct ReadRules {
  bool strict = true;  // Else values are converted to the type, or become null.
  Widening widening = Widening::None;
  bool casts = false;  // Numbers, Booleans and text are cast to a wanted type, even if `strict`.
  bool in_record = false;  // As in Polars, a field's integers past Int64 are Int128, not UInt64.
  NanIsNull nan_is_null = NanIsNull::Never;
  int depth = 0;
};

// `wanted` comes from to_wanted_type, and is Null where the type is to be inferred.
Column column_from_values(const PythonValues& values, const DataType& wanted, ReadRules rules);

// The same, for a `dtype` as the user gave it.
Column column_from_values(const PythonValues& values, nb::handle dtype, ReadRules rules);

}  // namespace frazil::binding
