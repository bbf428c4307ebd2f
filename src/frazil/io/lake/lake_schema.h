// The columns of a Delta or Iceberg table, and how to find each in its files. A file keeps the
// names, order and types that the table had when it was written.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frazil/base/export.h"
#include "frazil/column/column.h"
#include "frazil/column/schema.h"

namespace frazil::lake {

// Of a column, or of a part of one. Elements, keys and values are found by position instead.
struct FieldIdentity {
  std::optional<int32_t> id;
  // They count where this field, or the file's, has no id.
  std::vector<std::string> stored_names;
  Column initial_default;  // One row for the files that lack the field, or else a placeholder.
  // A struct's fields, a list's element, or a map's entry with its key and value.
  std::vector<FieldIdentity> parts;
};

struct LakeField {
  std::string name;  // With those of the structs around it, for messages.
  DataType type;
  std::optional<int32_t> id;
  std::vector<std::string> stored_names;
  Column initial_default;          // One row, which may be null.
  std::vector<size_t> parts = {};  // Positions among the schema's fields.
};

class FRAZIL_EXPORT LakeSchema {
 public:
  // Delta takes names that differ only in case for one name.
  LakeSchema(Schema columns, const std::vector<FieldIdentity>& identities, bool ignores_case);

  const Schema& columns() const { return columns_; }
  const std::vector<LakeField>& fields() const { return fields_; }  // The columns come first.
  bool ignores_case() const { return ignores_case_; }
  bool has_nested_defaults() const { return has_nested_defaults_; }

 private:
  void describe(size_t position, const Field& field, const FieldIdentity& identity);

  Schema columns_;
  std::vector<LakeField> fields_;
  bool ignores_case_;
  bool has_nested_defaults_ = false;
};

}  // namespace frazil::lake
