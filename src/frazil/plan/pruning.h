// Skipping the morsels whose bounds show that no row can pass a scan's filters. It only skips: the
// filters still run on the rest.
#pragma once

#include "frazil/plan/plan.h"

namespace frazil {

// Ascending. Honours the runtime filters that are ready.
std::vector<size_t> surviving_morsels(const Scan& scan, const Dataset& dataset);

}  // namespace frazil
