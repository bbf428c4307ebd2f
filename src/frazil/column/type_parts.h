// Questions about a type and everything nested in it.
#pragma once

#include <algorithm>
#include <functional>

#include "frazil/column/data_type.h"

namespace frazil {

// Whether the type passes `test`, or an element or field at any depth does.
template <typename Test>
bool has_part(const DataType& type, const Test& test) {
  if (std::invoke(test, type)) return true;
  if (!type.is_nested()) return false;
  if (type.storage() != Storage::Struct) return has_part(type.inner(), test);
  return std::ranges::any_of(type.fields(),
                             [&](const Field& field) { return has_part(field.type, test); });
}

// Whether any part has codes that differ from one process to another, as an Enum's do not.
inline bool has_categorical(const DataType& type) {
  return has_part(type, [](const DataType& part) { return part.id() == TypeId::Categorical; });
}

}  // namespace frazil
