// A runtime filter is the set of keys that a join found on its build side. Scans below the probing
// side use it to drop rows and skip morsels that cannot match.
//
// The plan only numbers the filters. Their contents belong to one run, so a plan can run again.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace frazil {

class IntegerSet;

using RuntimeFilterId = uint32_t;

// By id. A filter is null until its join has built, and stays null if the join spills. It is set
// before any pipeline that reads it starts, so it needs no lock.
using RuntimeFilters = std::vector<std::shared_ptr<const IntegerSet>>;

}  // namespace frazil
