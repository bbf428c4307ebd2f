// How functions treat extension types and Object, which kernels see as Structs.
#pragma once

#include "frazil/function/function.h"

namespace frazil {

// Runs before a function's own bind step. It refuses a call that would expose such an argument's
// Struct, and returns a binding for a call that should work on its storage. Otherwise it returns
// nothing.
std::optional<Binding> bind_on_extension(const Call& call);

}  // namespace frazil
