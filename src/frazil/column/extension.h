// Extension types: a user's name and metadata on a storage type, as Arrow has them.
//
// To the engine such a type is a Struct with one field, the storage, that is null exactly where the
// row is. So every operator moves, spills, sorts and groups it with no case of its own. Only what
// faces the user tells it apart: printing, casts, selectors, Arrow, and function/extensions.h.
#pragma once

#include <optional>

#include "frazil/base/export.h"
#include "frazil/column/column.h"

namespace frazil {

struct ExtensionLabel {
  std::string name;
  std::optional<std::string> metadata = {};

  bool operator==(const ExtensionLabel&) const = default;
};

// NOLINTNEXTLINE(readability-identifier-naming): Python's name
FRAZIL_EXPORT DataType Extension(std::string name, DataType storage,
                                 std::optional<std::string> metadata = {});

// Null for any other type.
FRAZIL_EXPORT const ExtensionLabel* extension_label(const DataType& type);
inline bool is_extension(const DataType& type) { return extension_label(type) != nullptr; }
// A Struct to the user too.
inline bool is_plain_struct(const DataType& type) {
  return type.id() == TypeId::Struct && !is_extension(type);
}

// These unwrap an extension type. Any other type or column is returned unchanged.
FRAZIL_EXPORT const DataType& storage_type(const DataType& type);
FRAZIL_EXPORT Column storage_of(const Column& column);

FRAZIL_EXPORT Column to_extension(const Column& storage, const DataType& type);

// Identifies a type's class as users see it: its TypeId, or one of these two numbers.
inline constexpr int kObjectClass = static_cast<int>(TypeId::Map) + 1;
inline constexpr int kExtensionClass = kObjectClass + 1;
FRAZIL_EXPORT int class_of(const DataType& type);

// Arrow data with an extension type of this name is then read as its storage. Thread-safe.
FRAZIL_EXPORT void set_read_as_storage(const std::string& name, bool as_storage);
FRAZIL_EXPORT bool is_read_as_storage(const std::string& name);

}  // namespace frazil
