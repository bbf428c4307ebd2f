// A query's rows as an Arrow stream. They are computed as they are asked for.
#pragma once

#include <atomic>

#include "adbc/errors.h"
#include "frazil/api/lazy_frame.h"

namespace frazil::adbc {

// One execution of a statement, which lasts until its stream is released. Thread-safe.
struct Execution {
  std::atomic<bool> is_cancelled = false;
};

QueryOptions cancelled_with(const std::shared_ptr<Execution>& execution);

void export_result(const LazyFrame& rows, std::shared_ptr<Execution> execution,
                   ArrowArrayStream* out);
void export_result_schema(const Schema& schema, ArrowSchema* out);

// Null for a stream that is not one of these, or has not failed.
const AdbcError* error_of_stream(ArrowArrayStream* stream, AdbcStatusCode* status);

}  // namespace frazil::adbc
