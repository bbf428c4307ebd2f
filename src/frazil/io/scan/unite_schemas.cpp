#include "frazil/io/scan/unite_schemas.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/column/gather.h"
#include "frazil/column/uuid.h"
#include "frazil/function/cast.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

constexpr std::string_view kMergeHint = "pass schema_mode='merge' to unite the files' columns";

bool contains(const std::vector<std::string>& choices, std::string_view choice) {
  return std::ranges::find(choices, choice) != choices.end();
}

bool allows_datetime_cast(const std::vector<std::string>& allowed, const DataType& from,
                          const DataType& to) {
  if (from.time_zone() != to.time_zone() &&
      (to.time_zone().empty() || !contains(allowed, "convert-timezone"))) {
    return false;
  }
  if (from.time_unit() == to.time_unit()) return true;
  constexpr std::array kUnits = {"millisecond-", "microsecond-", "nanosecond-"};
  const std::string direction = from.time_unit() > to.time_unit() ? "downcast" : "upcast";
  return contains(allowed, direction) ||
         contains(allowed, kUnits[static_cast<size_t>(from.time_unit())] + direction);
}

bool allows_cast(const ScanCastOptions& casts, const DataType& from, const DataType& to) {
  if (from.is_integer() && to.is_integer()) {
    return contains(casts.integer_cast, "upcast") && supertype(from, to) == to;
  }
  if (from.is_integer() && to.is_float()) return contains(casts.integer_cast, "allow-float");
  if (from.is_float() && to.is_float()) {
    return contains(casts.float_cast, from.width() < to.width() ? "upcast" : "downcast");
  }
  if (from.id() == TypeId::Datetime && to.id() == TypeId::Datetime) {
    return allows_datetime_cast(casts.datetime_cast, from, to);
  }
  return from.has_categories() && to == String && casts.categorical_to_string == "allow";
}

// Unlike a supertype, it never takes the coarser unit, nor a time for its count of ticks.
std::optional<DataType> merged_type(const DataType& left, const DataType& right) {
  if ((left.is_temporal() && right.is_numeric()) || (left.is_numeric() && right.is_temporal())) {
    return std::nullopt;
  }
  std::optional<DataType> both = supertype(left, right);
  if (!both || left.id() != right.id() || !left.is_temporal()) return both;
  return left.time_unit() > right.time_unit() ? left : right;
}

// Whether the cast is meant to keep every value, but cannot keep some.
bool may_change_values(const DataType& from, const DataType& to) {
  if (to.is_float()) return from.is_decimal() || (from.is_integer() && from.width() >= to.width());
  if (!from.is_temporal() || !to.is_temporal()) return false;
  return from == Date || from.time_unit() < to.time_unit();
}

Column convert_leaf(const Column& column, const DataType& type) {
  if (!may_change_values(column.type(), type)) return cast_column(column, type);
  const Column flat = flatten(column);
  const Column converted = convert_exactly(flat, type);
  if (converted.null_count() == flat.null_count()) return converted;
  size_t row = 0;
  while (converted.is_valid(row) == flat.is_valid(row)) ++row;
  fail<ComputeError>(
      "a file has the {} value {}, which would change as {}, the type that the scan's files share; "
      "scan the files apart, and cast the column before you concatenate them",
      flat.type().to_string(), flatten(cast_column(flat.slice(row, 1), String)).string_at(0),
      type.to_string());
}

std::optional<DataType> unite_types(const DataType& known, const DataType& stored,
                                    const SchemaRules& rules);

std::optional<DataType> unite_structs(const DataType& known, const DataType& stored,
                                      const SchemaRules& rules) {
  std::vector<Field> fields(known.fields().begin(), known.fields().end());
  size_t matched = 0;
  for (const Field& field : stored.fields()) {
    const auto found = std::ranges::find(fields, field.name, &Field::name);
    if (found != fields.end()) {
      const auto type = unite_types(found->type, field.type, rules);
      if (!type) return std::nullopt;
      found->type = *type;
      ++matched;
    } else if (rules.merge) {
      if (!rules.declared) fields.push_back(field);
    } else if (rules.casts.extra_struct_fields != "ignore") {
      return std::nullopt;
    }
  }
  const bool may_lack = rules.merge || rules.casts.missing_struct_fields == "insert";
  if (matched < known.fields().size() && !may_lack) return std::nullopt;
  return Struct(std::move(fields));
}

std::optional<DataType> unite_types(const DataType& known, const DataType& stored,
                                    const SchemaRules& rules) {
  if (known == stored || stored.is_null()) return known;
  if (known.is_null()) return stored;
  if ((is_uuid(known) && stored == Binary) || (known == Binary && is_uuid(stored))) return Binary;
  if (is_extension(known) || is_extension(stored)) return std::nullopt;
  if (!known.is_nested() && !stored.is_nested()) {
    if (allows_cast(rules.casts, stored, known)) return known;
    return rules.merge ? merged_type(known, stored) : std::nullopt;
  }
  if (known.id() != stored.id()) return std::nullopt;
  if (known.id() == TypeId::Struct) return unite_structs(known, stored, rules);
  const auto inner = unite_types(known.inner(), stored.inner(), rules);
  if (!inner) return std::nullopt;
  if (known.id() == TypeId::List) return List(*inner);
  if (known.id() == TypeId::Map) return Map(inner->fields()[0].type, inner->fields()[1].type);
  if (known.array_size() != stored.array_size()) return std::nullopt;
  return Array(*inner, known.array_size());
}

void check_choices(std::string_view keyword, const std::vector<std::string>& given,
                   const std::vector<std::string>& choices) {
  for (const std::string& choice : given) {
    if (choice != "forbid" && !contains(choices, choice)) {
      fail<ArgumentError>("`{}` has no option '{}'", keyword, choice);
    }
  }
}

}  // namespace

bool parse_policy(std::string_view keyword, std::string_view value, std::string_view lenient,
                  std::string_view strict) {
  if (value != strict && value != lenient) {
    fail<ArgumentError>("`{}` must be '{}' or '{}', got '{}'", keyword, strict, lenient, value);
  }
  return value == lenient;
}

SchemaRules::SchemaRules(const ScanOptions& options)
    : declared(options.schema),
      merge(parse_policy("schema_mode", options.schema_mode, "merge", "strict")),
      insert_missing(parse_policy("missing_columns", options.missing_columns, "insert") || merge),
      ignore_extra(parse_policy("extra_columns", options.extra_columns, "ignore")),
      may_widen(options.may_widen),
      is_widened(options.is_widened),
      casts(options.cast_options) {
  parse_policy("missing_struct_fields", casts.missing_struct_fields, "insert");
  parse_policy("extra_struct_fields", casts.extra_struct_fields, "ignore");
  parse_policy("categorical_to_string", casts.categorical_to_string, "allow", "forbid");
  check_choices("integer_cast", casts.integer_cast, {"upcast", "allow-float"});
  check_choices("float_cast", casts.float_cast, {"upcast", "downcast"});
  check_choices("datetime_cast", casts.datetime_cast,
                {"convert-timezone", "nanosecond-downcast", "microsecond-downcast",
                 "microsecond-upcast", "millisecond-upcast", "downcast", "upcast"});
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
    for (const Field& field : schema) {
      if (united.find(field.name) || contains(rules.partition_columns, field.name)) continue;
      if (rules.merge && !rules.declared) {
        united.add(field);
        decided_by.push_back(file);
      } else if (!rules.ignore_extra) {
        fail<SchemaError>(
            "extra column '{}' is in '{}' but not in {}; {}, or extra_columns='ignore' to leave it "
            "out",
            field.name, path, name_of(0), rules.declared ? "add it to the schema" : kMergeHint);
      }
    }
    for (size_t column = 0; column < united.size(); ++column) {
      const auto& [name, type] = united[column];
      if (rules.read_columns && !rules.read_columns->contains(name)) continue;
      const std::optional<size_t> found = schema.find(name);
      if (!found && (rules.insert_missing || contains(rules.partition_columns, name))) continue;
      if (!found) {
        fail<ColumnNotFoundError>(
            "column '{}' is in {} but not in '{}'; {}, or missing_columns='insert' to read nulls",
            name, name_of(0), path, kMergeHint);
      }
      const DataType& stored = schema[*found].type;
      const std::optional<DataType> both = unite_types(type, stored, rules);
      if (both == type) continue;
      if (!both || rules.declared) {
        fail<SchemaError>("data type mismatch for column '{}': it is {} in {} but {} in '{}'{}",
                          name, type.to_string(), name_of(decided_by[column]), stored.to_string(),
                          path,
                          rules.merge ? ", which schema_mode='merge' cannot unite"
                                      : "; pass schema_mode='merge' to widen the types");
      }
      united.set_type(column, *both);
      decided_by[column] = file;
    }
  }
  return united;
}

Column conform(const Column& column, const DataType& type) {
  if (column.type() == type) return column;
  if (column.type().is_null()) return Column::nulls(type, column.size());
  if (is_extension(type)) return to_extension(conform(column, storage_type(type)), type);
  if (is_extension(column.type())) return conform(storage_of(column), type);
  if (!type.is_nested()) return convert_leaf(column, type);
  const Column flat = flatten(column);
  if (type.id() == TypeId::Struct) {
    const std::span<const Field> stored = flat.type().fields();
    std::vector<Column> fields;
    for (const Field& field : type.fields()) {
      const size_t at = std::ranges::find(stored, field.name, &Field::name) - stored.begin();
      fields.push_back(at < stored.size() ? flatten(conform(flat.fields()[at], field.type))
                                          : Column::nulls(field.type, flat.size()));
    }
    return Column::of_structs(type, flat.size(), std::move(fields), flat.validity());
  }
  // A slice of a list column still refers to all the elements.
  const Column own = trim_elements(flat);
  const Column elements = flatten(conform(own.elements(), type.inner()));
  return type.id() == TypeId::Array
             ? Column::of_arrays(type, own.size(), elements, own.validity())
             : Column::of_lists(type, own.buffer(), elements, own.validity());
}

}  // namespace frazil
