#include "frazil/io/lake/lake_schema.h"

#include "frazil/base/check.h"
#include "frazil/column/extension.h"

namespace frazil::lake {

LakeSchema::LakeSchema(Schema columns, const std::vector<FieldIdentity>& identities,
                       bool ignores_case)
    : columns_(std::move(columns)), fields_(columns_.size()), ignores_case_(ignores_case) {
  FRAZIL_CHECK(identities.size() == columns_.size());
  for (size_t column = 0; column < columns_.size(); ++column) {
    describe(column, columns_[column], identities[column]);
  }
}

void LakeSchema::describe(size_t position, const Field& field, const FieldIdentity& identity) {
  const Column& given = identity.initial_default;
  FRAZIL_CHECK(!given || (given.type() == field.type && given.size() == 1));
  has_nested_defaults_ |= given && (position >= columns_.size() || field.type.is_nested());
  fields_[position] = {field.name, field.type, identity.id, identity.stored_names,
                       given ? given : Column::nulls(field.type, 1)};
  const DataType& type = storage_type(field.type);
  std::vector<Field> parts;
  if (type.id() == TypeId::Struct) {
    for (const Field& part : type.fields())
      parts.push_back({field.name + "." + part.name, part.type});
  } else if (type.is_nested()) {
    parts.push_back({field.name, type.inner()});
  }
  FRAZIL_CHECK(parts.size() == identity.parts.size());
  for (size_t part = 0; part < parts.size(); ++part) {
    const size_t place = fields_.size();
    fields_.emplace_back();
    fields_[position].parts.push_back(place);
    describe(place, parts[part], identity.parts[part]);
  }
}

}  // namespace frazil::lake
