#include "frazil/io/unite_schemas.h"

#include "frazil/base/check.h"

namespace frazil {
namespace {

// Fills each side's Nulls from the other; none if they differ in anything else.
std::optional<DataType> unite_types(const DataType& left, const DataType& right) {
  if (left == right || right.is_null()) return left;
  if (left.is_null()) return right;
  if (left.id() != right.id() || !left.is_nested()) return std::nullopt;
  if (left.id() == TypeId::Struct) {
    if (left.fields().size() != right.fields().size()) return std::nullopt;
    std::vector<Field> fields;
    for (const Field& field : left.fields()) {
      const Field& other = right.fields()[fields.size()];
      const auto type = unite_types(field.type, other.type);
      if (!type || field.name != other.name) return std::nullopt;
      fields.push_back({field.name, *type});
    }
    return Struct(std::move(fields));
  }
  const auto inner = unite_types(left.inner(), right.inner());
  if (!inner) return std::nullopt;
  if (left.id() == TypeId::List) return List(*inner);
  if (left.id() == TypeId::Map) return Map(inner->fields()[0].type, inner->fields()[1].type);
  if (left.array_size() != right.array_size()) return std::nullopt;
  return Array(*inner, left.array_size());
}

bool parse_policy(std::string_view keyword, std::string_view value, std::string_view lenient) {
  if (value != "raise" && value != lenient) {
    fail<ArgumentError>("`{}` must be 'raise' or '{}', got '{}'", keyword, lenient, value);
  }
  return value == lenient;
}

}  // namespace

SchemaRules SchemaRules::parse(std::optional<Schema> declared, std::string_view missing_columns,
                               std::string_view extra_columns) {
  return {std::move(declared), parse_policy("missing_columns", missing_columns, "insert"),
          parse_policy("extra_columns", extra_columns, "ignore")};
}

Schema unite_schemas(std::span<const FileSchema> files, const SchemaRules& rules) {
  FRAZIL_CHECK(rules.declared || !files.empty());
  Schema united = rules.declared ? *rules.declared : files[0].schema;
  const auto name_of = [&](size_t file) {
    return rules.declared ? "the given schema" : fmt::format("'{}'", files[file].path);
  };
  std::vector<size_t> decided_by(united.size(), 0);
  for (size_t file = 0; file < files.size(); ++file) {
    const auto& [path, schema] = files[file];
    if (schema == united) continue;
    for (size_t column = 0; column < united.size(); ++column) {
      const auto& [name, type] = united[column];
      const std::optional<size_t> found = schema.find(name);
      if (!found && rules.insert_missing) continue;
      if (!found) {
        fail<ColumnNotFoundError>(
            "column '{}' is in {} but not in '{}'; pass missing_columns='insert' to read nulls",
            name, name_of(0), path);
      }
      const DataType& stored = schema[*found].type;
      const std::optional<DataType> both = unite_types(type, stored);
      if (both == type) continue;
      if (!both || rules.declared) {
        fail<SchemaError>("data type mismatch for column '{}': it is {} in {} but {} in '{}'", name,
                          type.to_string(), name_of(decided_by[column]), stored.to_string(), path);
      }
      united.set_type(column, *both);
      decided_by[column] = file;
    }
    for (const Field& field : schema) {
      if (rules.ignore_extra || united.find(field.name)) continue;
      fail<SchemaError>(
          "extra column '{}' is in '{}' but not in {}; pass extra_columns='ignore' to leave it out",
          field.name, path, name_of(0));
    }
  }
  return united;
}

}  // namespace frazil
