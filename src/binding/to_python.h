// Columns as Python values. A nested value becomes a list or a dict. All of it needs the GIL.
#pragma once

#include "binding/module.h"
#include "frazil/column/table.h"

namespace frazil::binding {

// The `tzinfo` for a zone's name or a fixed offset.
nb::object python_zone(const std::string& name);

nb::list to_list(const PiecedColumn& column);
nb::object to_value(const PiecedColumn& column, size_t row);
// Tuples, or dicts if `named`.
nb::list to_rows(const Table& table, bool named);

}  // namespace frazil::binding
