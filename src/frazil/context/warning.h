// Warnings: things that a user should know about a result that is still given. Thread-safe.
#pragma once

#include <string>

#include "frazil/base/export.h"

namespace frazil {

// Called on any thread of a query. It may throw, which stops that query.
using WarningHandler = void (*)(const std::string& message);

// Null restores the default, which prints to standard error.
FRAZIL_EXPORT void set_warning_handler(WarningHandler handler);

// Hold no lock: the handler may wait for Python's.
void warn(const std::string& message);

}  // namespace frazil
