// SQL's intervals, which count months, days and time apart.
//
// No column type holds months. So while an interval is an operand of a function that `keeps_months`
// it is a struct, with a field for each part that it can have. Anywhere else it becomes a Duration.
#pragma once

#include "frazil/frontend/sql/catalog.h"

namespace frazil::sql_frontend {

// Each is null if that part is known to be zero, but one at least is set.
struct IntervalParts {
  ExprPtr months = {};       // Int64
  ExprPtr days = {};         // Int64
  ExprPtr nanoseconds = {};  // Int128

  ExprPtr as_struct() const;
  // A month counts as 30 days, which is how intervals are compared.
  ExprPtr rough_nanoseconds() const;
  // The same, with a zero in place of each part that is not set.
  IntervalParts filled() const;
};

// Whether it is such a struct.
bool has_interval_parts(const DataType& type);
inline bool is_interval(const DataType& type) {
  return type.id() == TypeId::Duration || has_interval_parts(type);
}
DataType full_interval_type();

// Of an argument that is an interval, a text or NULL.
IntervalParts interval_argument(const SqlCall& call, size_t index);
// Likewise with all parts set, and the whole days of a Duration as days.
IntervalParts displayed_interval(const SqlCall& call, size_t index);
// The argument as a Duration if it is such a struct, and else as it is.
ExprPtr without_months(const SqlCall& call, size_t index);

// +, -, * or / with a date, time or interval among the operands.
ExprPtr expand_temporal_arithmetic(const SqlCall& call);
// `range` or `generate_series` of instants.
ExprPtr expand_temporal_range(const SqlCall& call);

}  // namespace frazil::sql_frontend
