// What functions make of extension types and of Object, which are Structs to the kernels.
#pragma once

#include "frazil/function/function.h"

namespace frazil {

// Asked before a function's own bind step. Refuses a call that would look inside such an argument,
// and gives a binding for one that works on its storage.
std::optional<Binding> bind_on_extension(const Call& call);

}  // namespace frazil
