// Arrow's extension type for UUIDs. It is stored as Binary, and functions of bytes take it as that.
#pragma once

#include "frazil/column/extension.h"

namespace frazil {

inline constexpr const char* kUuidName = "arrow.uuid";
inline constexpr size_t kUuidBytes = 16;

// Plain Binary, if the user has asked to read the type as its storage.
inline DataType uuid_type() {
  return is_read_as_storage(kUuidName) ? Binary : Extension(kUuidName, Binary, "");
}

inline bool is_uuid(const DataType& type) {
  const ExtensionLabel* label = extension_label(type);
  return label != nullptr && label->name == kUuidName && storage_type(type) == Binary;
}

}  // namespace frazil
