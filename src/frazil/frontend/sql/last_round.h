// What the scan of a recursion's last round has for a source. It holds only the schema, since the
// run supplies the rows.
#pragma once

#include "frazil/plan/plan.h"

namespace frazil::sql_frontend {

// Adds a column to such a scan, after those that it has, and gives its id.
ColumnId add_round_column(Plan& plan, Scan& scan, Field field);

}  // namespace frazil::sql_frontend
