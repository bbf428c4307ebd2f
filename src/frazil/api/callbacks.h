// Queries that start from, or end in, the user's own functions. These may be called on any thread.
#pragma once

#include "frazil/api/data_frame.h"
#include "frazil/base/export.h"

namespace frazil {

// A query that calls `make` each time it runs. The result must have `schema`: without `validate`,
// it is cast to that.
FRAZIL_EXPORT LazyFrame defer(std::function<DataFrame()> make, Schema schema, bool validate = true);

// Runs the query, and hands its rows to `consume` in order, `rows` at a time (or as they come).
// It stops early if `consume` returns true.
FRAZIL_EXPORT void sink_batches(const LazyFrame& query,
                                const std::function<bool(DataFrame)>& consume,
                                std::optional<size_t> rows = {}, const QueryOptions& options = {});

}  // namespace frazil
