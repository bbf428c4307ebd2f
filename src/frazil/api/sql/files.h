// The files that a statement names: those that it reads become scans, and COPY writes one.
#pragma once

#include "frazil/api/sql/table_catalog.h"

namespace frazil::sql_frontend {

// The statement's query. Each file in its text is replaced by a name, so that the step that holds
// the text holds no signed URL or key.
PreparedQuery prepare_query(const Statement& statement, Parameters parameters, bool may_read_files);

void copy_to_file(const Statement& statement, const LazyFrame& rows, const QueryOptions& options);

}  // namespace frazil::sql_frontend
