// Writing a query's rows to files, now or as a query of its own.
#pragma once

#include "frazil/api/lazy_frame.h"
#include "frazil/base/export.h"
#include "frazil/io/formats.h"

namespace frazil {

// Checks the target, and says whether a write with its `commit_id` has been published.
FRAZIL_EXPORT bool is_written(const Target& target);
// The rows as a sink for this target needs them.
FRAZIL_EXPORT StepPtr in_writing_order(const LazyFrame& rows, const Target& target);

FRAZIL_EXPORT void write_rows(const LazyFrame& rows, const Target& target,
                              std::shared_ptr<const OutputFormat> format,
                              const QueryOptions& query = {});

// A query without columns that writes when it is collected. Under collect_all(), it shares steps
// with the other queries.
FRAZIL_EXPORT LazyFrame lazy_sink(const LazyFrame& rows, const Target& target,
                                  const std::shared_ptr<const OutputFormat>& format,
                                  const QueryOptions& query = {});

}  // namespace frazil
