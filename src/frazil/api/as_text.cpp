#include "frazil/api/as_text.h"

#include "frazil/api/extension.h"
#include "frazil/api/functions.h"
#include "frazil/column/extension.h"
#include "frazil/column/type_parts.h"
#include "frazil/column/uuid.h"
#include "frazil/function/nested/structs.h"

namespace frazil {

Expr without_bytes(const Expr& values, const DataType& type) {
  if (is_uuid(type)) return values.cast(String);
  if (is_extension(type)) return without_bytes(ext_storage(values), storage_type(type));
  if (type == Binary) return values.bin().encode("hex");
  if (!has_part(type, [](const DataType& part) { return part == Binary || is_uuid(part); }))
    return values;
  if (type.id() != TypeId::Struct)
    return values.cast(List(type.inner())).list().eval(without_bytes(element(), type.inner()));
  std::vector<IntoExpr> fields;
  for (const auto& [name, own] : type.fields())
    fields.emplace_back(without_bytes(Expr(make_field(values.node(), name)), own).alias(name));
  return when(values.is_not_null()).then(struct_(fields));
}

Expr as_text(const Expr& values, const DataType& type) {
  if (is_extension(type) && !is_uuid(type)) return as_text(ext_storage(values), storage_type(type));
  if (type.id() == TypeId::Duration) return values.dt().to_string("iso");
  const Expr plain = without_bytes(values, type);
  if (!type.is_nested() || is_uuid(type)) return plain.cast(String);
  return when(values.is_not_null()).then(plain.struct_().json_encode());
}

}  // namespace frazil
