// Numbers to and from objects that have Python's buffer protocol, such as NumPy's arrays.
#pragma once

#include "binding/module.h"
#include "frazil/column/column.h"

namespace frazil::binding {

// `exporter` is C-contiguous and holds `type`'s storage, with a byte for each Boolean. More than
// one dimension gives an Array. The least int64 of a temporal type (NaT) is null.
Column column_from_buffer(nb::handle exporter, const DataType& type, bool nan_to_null);

// A read-only memoryview of a flat column's fixed-width values, with a byte for each Boolean.
nb::object buffer_of(const Column& column);

void bind_buffers(nb::module_& module);

}  // namespace frazil::binding
