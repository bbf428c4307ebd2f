// The end of the process, for a host whose threads may still be in queries then.
#pragma once

#include "frazil/base/export.h"

namespace frazil {

// Stops every query, now and later, with CancelledError, and gives their threads a moment to leave.
// They would otherwise run on while the libraries' static objects are destroyed.
FRAZIL_EXPORT void stop_queries_for_exit();

bool is_exiting();

}  // namespace frazil
