#include "frazil/column/format_value.h"

#include "frazil/base/check.h"
#include "frazil/column/scalar.h"

namespace frazil {

std::string format_value(const Column& column, size_t row) {
  const Scalar value = Scalar::at(column, row);
  if (value.is_null()) return "null";
  if (value.type() == String) return '"' + value.as_string() + '"';
  if (value.type().is_numeric()) return fmt::format("{}", value.as_double());
  return fmt::format("<{}>", value.type().short_name());
}

}  // namespace frazil
