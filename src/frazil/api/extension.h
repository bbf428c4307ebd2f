// Moving values into and out of extension types: Python's `ext.to` and `ext.storage`.
#pragma once

#include "frazil/api/expr.h"
#include "frazil/column/extension.h"

namespace frazil {

inline Expr ext_to(const Expr& storage, const DataType& dtype) {
  return storage.call("ext.to", {}, {{"dtype", dtype}});
}

inline Expr ext_storage(const Expr& values) { return values.call("ext.storage"); }

}  // namespace frazil
