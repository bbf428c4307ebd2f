// Scans a table in memory, without copying it.
#pragma once

#include "frazil/base/export.h"
#include "frazil/column/table.h"
#include "frazil/plan/source.h"

namespace frazil {

std::shared_ptr<const Source> table_source(Table table);
// From what that source's recipe() gave.
FRAZIL_EXPORT Table table_from_recipe(const Options& recipe);

// The rows of a morsel, for sources that are free to choose.
size_t preferred_morsel_rows();
// Fewer where the rows in all are few, so that every thread gets a share.
size_t morsel_rows_for(size_t rows);

}  // namespace frazil
