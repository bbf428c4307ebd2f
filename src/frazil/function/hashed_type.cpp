#include "frazil/function/hashed_type.h"

namespace frazil {

DataType hashed_type(const DataType& type) {
  if (type.has_categories()) return String;
  if (type.id() == TypeId::List || type.id() == TypeId::Array)
    return List(hashed_type(type.inner()));
  if (type.id() == TypeId::Map) {
    const std::span<const Field> entry = type.inner().fields();
    return Map(hashed_type(entry[0].type), hashed_type(entry[1].type));
  }
  if (type.id() != TypeId::Struct) return type;
  std::vector<Field> fields;
  for (const Field& field : type.fields()) fields.push_back({field.name, hashed_type(field.type)});
  return Struct(std::move(fields));
}

}  // namespace frazil
