// What the functions of the `dt` namespace share. For source files only.
#pragma once

#include "frazil/function/scalar/kernel.h"
#include "frazil/function/scalar/time_units.h"

namespace frazil {

// The option `time_unit`, which the call must have been given or have a default for.
TimeUnit time_unit_option(const DeclaredOptions& options);

// A flat Datetime column as its zone's clocks show it, without the zone. Any other is unchanged.
Column local_times(const Column& column);

// The local day of each row of a flat Date or Datetime column, as Int64 days since 1970.
Column local_days(const Column& column);

// Local times as instants of the Datetime `type`. `ambiguous` has a string for each row: "raise",
// "earliest", "latest" or "null". A time that the clocks skip is null or an error.
Column localize(const Column& local, const DataType& type, const Column& ambiguous,
                bool null_if_skipped = false);

// Calls `compute(row, ticks)` for each row that is valid in all columns, where the first is
// temporal, and returns the results as `type`, which is temporal too.
Column map_ticks(Columns columns, const DataType& type,
                 const std::function<int64_t(size_t row, int64_t ticks)>& compute);

}  // namespace frazil
