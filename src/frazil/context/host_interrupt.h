// How a program that embeds frazil lets Ctrl-C stop work that takes no QueryOptions, such as
// finding a query's schema.
#pragma once

#include "frazil/base/export.h"

namespace frazil {

// It stops the work by throwing. It is polled on the thread that asked for the work.
using InterruptCheck = void (*)();

FRAZIL_EXPORT void set_host_interrupt_check(InterruptCheck check);
InterruptCheck host_interrupt_check();  // Null unless one was set.

}  // namespace frazil
