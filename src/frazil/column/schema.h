// Column names and types, in order. Names are unique.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "frazil/base/export.h"
#include "frazil/column/data_type.h"

namespace frazil {

class FRAZIL_EXPORT Schema {
 public:
  Schema() = default;
  explicit Schema(std::vector<Field> fields);
  Schema(std::initializer_list<Field> fields) : Schema(std::vector<Field>(fields)) {}

  size_t size() const { return fields_.size(); }
  bool empty() const { return fields_.empty(); }
  const Field& operator[](size_t index) const { return fields_[index]; }
  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }
  std::vector<std::string> names() const;
  std::vector<DataType> dtypes() const;

  std::optional<size_t> find(std::string_view name) const;
  size_t index_of(std::string_view name) const;  // Throws ColumnNotFoundError.

  void add(Field field);  // Throws DuplicateError.
  void set_type(size_t index, DataType type) { fields_[index].type = std::move(type); }

  bool operator==(const Schema& other) const { return fields_ == other.fields_; }

 private:
  std::vector<Field> fields_;
  std::unordered_map<std::string, size_t> positions_;  // Filled only for wide schemas.
};

FRAZIL_EXPORT std::ostream& operator<<(std::ostream& stream, const Schema& schema);

}  // namespace frazil
