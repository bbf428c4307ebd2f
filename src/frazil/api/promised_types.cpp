#include "frazil/api/promised_types.h"

#include "frazil/base/check.h"
#include "frazil/function/exact_cast.h"

namespace frazil {

Series as_promised(const Series& values, const DataType& type) {
  if (values.dtype() == type) return values;
  Series converted = values.cast(type);
  if (would_round(values.values().contiguous(), type)) {
    fail<SchemaError>(
        "the function gave '{}' as {}, with values that the promised {} cannot hold: correct "
        "`schema`, or cast in the function",
        values.name(), values.dtype().to_string(), type.to_string());
  }
  return converted;
}

}  // namespace frazil
