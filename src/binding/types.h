// Between the classes of `frazil.datatypes` and DataType.
#pragma once

#include "binding/module.h"
#include "frazil/column/schema.h"

namespace frazil::binding {

// Takes a data type, its class, or a Python type such as `int`. A class stands for its defaults,
// but Decimal's is refused, since a scale of zero would round.
DataType to_data_type(nb::handle dtype);

// As to_data_type, for values still to be read: what None or a class leaves open is Null, and an
// open Decimal has a precision of zero.
DataType to_wanted_type(nb::handle dtype);

inline bool is_open_decimal(const DataType& type) {
  return type.is_decimal() && type.precision() == 0;
}
bool has_open_decimal(const DataType& type);  // At any depth.

const char* unit_text(TimeUnit unit);  // As Python spells it.
nb::object from_data_type(const DataType& type);

nb::dict from_schema(const Schema& schema);
Schema to_schema(nb::handle mapping);

}  // namespace frazil::binding
