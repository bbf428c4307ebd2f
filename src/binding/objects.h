// Python objects in columns of the Object type. Both need the GIL.
#pragma once

#include "binding/module.h"
#include "frazil/column/column.h"

namespace frazil::binding {

// None is null. Nothing else may refer to `items`.
Column column_of_python_objects(nb::list items);

// For a valid row of a flat column.
nb::object python_object_at(const Column& objects, size_t row);

}  // namespace frazil::binding
