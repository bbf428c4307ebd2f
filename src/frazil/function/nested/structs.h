// For rewrites that reach into structs.
#pragma once

#include "frazil/syntax/expr_node.h"

namespace frazil {

ExprPtr make_field(ExprPtr structs, std::string name);

inline std::span<const Field> fields_if_any(const DataType& type) {
  return type.id() == TypeId::Struct ? type.fields() : std::span<const Field>();
}

}  // namespace frazil
