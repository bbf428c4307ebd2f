#include "frazil/api/promised_types.h"

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/function/cast.h"
#include "frazil/function/nested/lists.h"

namespace frazil {
namespace {

bool would_round(const Column& values, const DataType& type) {
  const DataType& own = values.type();
  if (is_list_like(own) && is_list_like(type))
    return would_round(segments_of(values).values, type.inner());
  for (size_t i = 0;
       own.id() == TypeId::Struct && type.id() == TypeId::Struct && i < own.fields().size(); ++i) {
    const auto wanted = std::ranges::find(type.fields(), own.fields()[i].name, &Field::name);
    if (wanted != type.fields().end() && would_round(values.fields()[i], wanted->type)) return true;
  }
  // A narrower float is as near as its type can be.
  const bool are_numbers = own.is_numeric() && (type.is_numeric() || type == Boolean) &&
                           !(own.is_float() && type.is_float());
  const bool are_times = own.is_temporal() && (type.id() == own.id() || type == Date);
  return (are_numbers || are_times) &&
         convert_exactly(values, type).null_count() > values.null_count();
}

}  // namespace

Series as_promised(const Series& values, const DataType& type) {
  if (values.dtype() == type) return values;
  Series converted = values.cast(type);
  if (would_round(flatten(values.values().contiguous()), type)) {
    fail<SchemaError>(
        "the function gave '{}' as {}, with values that the promised {} cannot hold: correct "
        "`schema`, or cast in the function",
        values.name(), values.dtype().to_string(), type.to_string());
  }
  return converted;
}

}  // namespace frazil
