// Every call that is particular to Linux or to x86 has a POSIX or plain C++ version beside it.
// Other systems get those versions at compile time. The portable mode selects them at run time, so
// that they are tested on Linux too.
#pragma once

namespace frazil {

// True if FRAZIL_PORTABLE=1 was in the environment at the first call.
bool is_portable_mode();

}  // namespace frazil
