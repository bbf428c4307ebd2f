// Composed methods that change which columns there are.

#include <cmath>

#include "frazil/api/column_names.h"
#include "frazil/api/composed/steps.h"
#include "frazil/api/concat.h"
#include "frazil/api/functions.h"
#include "frazil/base/check.h"
#include "frazil/column/extension.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/nested/structs.h"
#include "frazil/function/supertype.h"

namespace frazil::composed {
namespace {

constexpr size_t kWidestUnpivotSource = 128;

bool can_become(const DataType& from, const DataType& to, const ColumnMatch& rules);

bool can_fields_become(const DataType& from, const DataType& to, const ColumnMatch& rules) {
  size_t shared = 0;
  for (const Field& wanted : to.fields()) {
    const auto found = std::ranges::find(from.fields(), wanted.name, &Field::name);
    if (found == from.fields().end()) {
      if (!rules.insert_fields) return false;
    } else if (++shared; !can_become(found->type, wanted.type, rules)) {
      return false;
    }
  }
  return rules.ignore_fields || shared == from.fields().size();
}

bool can_become(const DataType& from, const DataType& to, const ColumnMatch& rules) {
  if (from == to || from.is_null()) return true;
  if (is_extension(from) || is_extension(to)) return false;
  if (from.is_integer() && to.is_integer())
    return rules.upcast_integers && supertype(from, to) == to;
  if (from.is_float() && to.is_float()) return rules.upcast_floats && from.width() < to.width();
  if (from.id() != to.id() || !from.is_nested()) return false;
  if (from.id() == TypeId::Struct) return can_fields_become(from, to, rules);
  if (from.id() == TypeId::Array && from.array_size() != to.array_size()) return false;
  return can_become(from.inner(), to.inner(), rules);
}

// Even where the name reads as a pattern.
Expr exact_field(const Expr& structs, const std::string& name) {
  return Expr(make_field(structs.node(), name));
}

// A struct's fields are matched by name.
Expr converted(const Expr& values, const DataType& from, const DataType& to) {
  if (from == to) return values;
  if (to.id() != TypeId::Struct || from.is_null()) return values.cast(to);
  std::vector<IntoExpr> fields;
  for (const auto& [name, type] : to.fields()) {
    const auto found = std::ranges::find(from.fields(), name, &Field::name);
    const Expr field = found == from.fields().end()
                           ? lit(Scalar::null(type))
                           : converted(exact_field(values, name), found->type, type);
    fields.emplace_back(field.alias(name));
  }
  return when(values.is_not_null()).then(struct_(fields));
}

void add_fields(const Expr& structs, const Field& parent,
                const std::optional<std::string>& separator, bool recursive,
                std::vector<Expr>& results) {
  for (const Field& field : parent.type.fields()) {
    const std::string name = separator ? parent.name + *separator + field.name : field.name;
    const Expr values = exact_field(structs, field.name);
    if (recursive && is_plain_struct(field.type)) {
      add_fields(values, {name, field.type}, separator, recursive, results);
    } else {
      results.push_back(values.alias(name));
    }
  }
}

}  // namespace

StepPtr unnest(const StepPtr& input, const ExprList& columns,
               const std::optional<std::string>& separator, bool recursive) {
  const Schema schema = query_schema(input);
  const std::vector<std::string> names = columns.names_in(schema);
  std::vector<Expr> results;
  for (const auto& [name, type] : schema) {
    if (!is_among(name, names)) {
      results.push_back(exact(name));
      continue;
    }
    if (!is_plain_struct(type)) {
      fail<InvalidOperationError>("cannot unnest column '{}': it is {}, not a Struct", name,
                                  type.to_string());
    }
    add_fields(exact(name), {name, type}, separator, recursive, results);
  }
  // Selecting nothing would lose the rows.
  const LazyFrame frame = LazyFrame::from_plan(input);
  return (results.empty() ? frame.drop(exact(names)) : frame.select(results)).plan();
}

UnpivotRoles unpivot_roles(const Schema& schema, const UnpivotOptions& options) {
  if (options.variable_name == options.value_name)
    fail<DuplicateError>("`variable_name` and `value_name` are both '{}'", options.value_name);
  const std::vector<std::string> index = options.index.names_in(schema);
  const auto names = options.on ? options.on->names_in(schema) : without(schema.names(), index);
  DataType common = Null;
  for (const std::string& name : names) {
    const DataType& type = schema[schema.index_of(name)].type;
    const auto wider = supertype(common, type);
    if (!wider) {
      const std::string message =
          fmt::format("cannot unpivot column '{}': {} and {} have no common type", name,
                      type.to_string(), common.to_string());
      if (type == String || common == String) throw InvalidOperationError(message);
      throw SchemaError(message);
    }
    common = *wider;
  }

  return {index, names, common};
}

StepPtr unpivot(const StepPtr& input, const UnpivotOptions& options) {
  const UnpivotRoles roles = unpivot_roles(query_schema(input), options);
  const std::vector<std::string>& names = roles.on;
  // A scan gives each part just its own columns, and anything else should be computed only once.
  LazyFrame frame = LazyFrame::from_plan(input);
  if (input->name != "scan") frame = frame.cache();
  const auto part = [&](const LazyFrame& rows, const std::string& name, const Expr& values) {
    std::vector<Expr> columns = exact(roles.index);
    columns.push_back(lit(name).alias(options.variable_name));
    columns.push_back(Expr(make_exact_cast(values.node(), roles.common)).alias(options.value_name));
    return rows.select(columns);
  };
  if (names.empty()) return part(frame, "", lit(std::nullopt)).head(0).plan();
  std::vector<LazyFrame> parts;
  parts.reserve(names.size());
  // Each part's plan names all the columns of what it reads. So that the plan does not grow as the
  // square of the width, the parts of a wide frame read it through narrower frames.
  const size_t step = std::max(kWidestUnpivotSource, static_cast<size_t>(std::sqrt(names.size())));
  for (size_t first = 0; first < names.size(); first += step) {
    const std::span some = std::span(names).subspan(first, std::min(step, names.size() - first));
    std::vector<std::string> read = without({some.begin(), some.end()}, roles.index);
    read.insert(read.end(), roles.index.begin(), roles.index.end());
    const LazyFrame rows =
        names.size() > kWidestUnpivotSource * 2 ? frame.select(exact(read)).cache() : frame;
    for (const std::string& name : some) parts.push_back(part(rows, name, exact(name)));
  }
  return concat(parts).plan();
}

StepPtr match_to_schema(const StepPtr& input, const Schema& schema, const MatchOptions& options) {
  const Schema present = query_schema(input);
  for (const Field& field : present) {
    if (!options.ignore_columns && !schema.find(field.name)) {
      fail<SchemaError>("column '{}' is not in the schema to match", field.name);
    }
  }
  std::vector<Expr> results;
  for (const auto& [name, type] : schema) {
    const auto own = options.by_column.find(name);
    const ColumnMatch& rules = own == options.by_column.end() ? options.columns : own->second;
    if (const auto position = present.find(name)) {
      const DataType& found = present[*position].type;
      if (!can_become(found, type, rules)) {
        fail<SchemaError>("column '{}' is {}, which may not become {}", name, found.to_string(),
                          type.to_string());
      }
      results.push_back(converted(exact(name), found, type).alias(name));
    } else if (rules.if_missing) {
      results.push_back(rules.if_missing->cast(type).alias(name));
    } else {
      fail<SchemaError>("column '{}' of the schema to match is missing", name);
    }
  }
  return LazyFrame::from_plan(input).with_columns(results).select(exact(schema.names())).plan();
}

}  // namespace frazil::composed
