// A scan's filters in the user's terms again, for sources that the host implements.
#pragma once

#include "frazil/plan/plan.h"

namespace frazil {

// Those that a source may apply early, with the names of the dataset's `schema`. They let through
// at least the rows that the scan's own filters do.
std::vector<ExprPtr> filters_as_written(const Scan& scan, const Schema& schema);

}  // namespace frazil
