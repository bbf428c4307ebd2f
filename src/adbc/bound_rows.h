// The rows that a caller binds to a statement, as parameters or to be ingested.
#pragma once

#include "adbc/errors.h"
#include "frazil/api/data_frame.h"
#include "frazil/api/sql.h"

namespace frazil::adbc {

// These take over and release their arguments, even on an error. The result is a copy, since a
// table may outlive the statement, and the caller's memory need not. Columns whose names are
// missing or repeated are named by their positions.
DataFrame take_rows(ArrowSchema* schema, ArrowArray* batch);
DataFrame take_rows(ArrowArrayStream* stream);

// The values for one execution, by name if the statement's names are those of the columns, and else
// by position.
SqlParameters parameters_in(const DataFrame& rows, size_t row,
                            const std::vector<std::string>& names);

}  // namespace frazil::adbc
