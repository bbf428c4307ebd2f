// A dataset with one more column: each row's place in it, as a UInt64 that ascends. Unlike a count
// of the rows that pass, it does not depend on which filters a scan applies.
#pragma once

#include "frazil/plan/source.h"

namespace frazil {

std::shared_ptr<const Dataset> with_row_places(std::shared_ptr<const Dataset> dataset);

}  // namespace frazil
