// The capsules in which Python's libraries pass the structs of Arrow's C interface.
#pragma once

#include "binding/module.h"
#include "frazil/arrow/arrow_abi.h"

namespace frazil::binding {

template <typename Struct>
inline constexpr const char* kCapsuleName = "arrow_array_stream";
template <>
inline constexpr const char* kCapsuleName<ArrowSchema> = "arrow_schema";
template <>
inline constexpr const char* kCapsuleName<ArrowArray> = "arrow_array";

// Raises for a capsule of another kind, or one whose struct has been taken.
template <typename Struct>
Struct* capsule_contents(nb::handle capsule) {
  auto* value = static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), kCapsuleName<Struct>));
  if (value == nullptr) throw nb::python_error();
  if (value->release == nullptr) raise_python(PyExc_ValueError, "the Arrow capsule is used up");
  return value;
}

}  // namespace frazil::binding
