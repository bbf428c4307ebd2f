// Structs and maps.
#include <algorithm>
#include <ranges>

#include "frazil/base/check.h"
#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/names.h"
#include "frazil/frontend/sql/type_names.h"
#include "frazil/function/nested/structs.h"

namespace frazil::sql_frontend {
namespace {

std::vector<std::string> field_names(const DataType& type) {
  std::vector<std::string> names;
  for (const Field& field : type.fields()) names.push_back(field.name);
  return names;
}

// An argument without `name :=` is named after its column.
std::string given_name(const SqlCall& call, size_t index) {
  const auto names = call.options().list<std::string>("names");
  return index < names.size() && !names[index].empty() ? names[index] : call.argument_name(index);
}

// The fields of a row are numbered.
ExprPtr expand_struct(const SqlCall& call) {
  const bool is_row = call.name() == "row" && !call.options().has("names");
  std::vector<std::string> names;
  for (size_t i = 0; i < call.size(); ++i)
    names.push_back(is_row ? fmt::format("field_{}", i) : given_name(call, i));
  return make_expr("struct", call.arguments(), {{"names", names}});
}

ExprPtr field_named(const SqlCall& call, const std::string& wanted) {
  const std::vector<std::string> names = field_names(call.type());
  const std::optional<size_t> position = find_name(names, {wanted, {}});
  if (!position)
    fail<StructFieldNotFoundError>("{} has no field '{}'", type_name(call.type()), wanted);
  return named(make_field(call[0], names[*position]), names[*position]);
}

// A map's value can be read as a field too.
ExprPtr expand_field(const SqlCall& call) {
  const std::string name = call.options().list<std::string>("names").at(0);
  if (call.type().id() == TypeId::Struct) return field_named(call, name);
  if (call.type().id() == TypeId::Map)
    return sql_call("map_extract_value", {call[0], literal(name)});
  if (call.type().is_null()) return call[0];
  fail<StructFieldNotFoundError>("{} is no struct, so it has no field '{}'", type_name(call.type()),
                                 name);
}

ExprPtr expand_struct_extract(const SqlCall& call) {
  if (!call.type(1).is_integer()) return field_named(call, call.constant_text(1));
  const int64_t position = call.constant_integer(1);
  if (position < 1 || position > std::ssize(call.type().fields()))
    fail<StructFieldNotFoundError>("{} has no field {}", type_name(call.type()), position);
  return field_named(call, call.type().fields()[position - 1].name);
}

ExprPtr expand_struct_insert(const SqlCall& call) {
  const std::vector<std::string> names = field_names(call.type());
  std::vector<ExprPtr> arguments{call[0]};
  for (size_t i = 1; i < call.size(); ++i) {
    const std::string name = given_name(call, i);
    const std::optional<size_t> position = find_name(names, {name, {}});
    if (position && call.name() == "struct_insert")
      fail<DuplicateError>("struct_insert cannot add the field '{}' again: use struct_update",
                           name);
    arguments.push_back(named(call[i], position ? names[*position] : name));
  }
  return make_expr("struct.with_fields", arguments);
}

ExprPtr expand_struct_concat(const SqlCall& call) {
  std::vector<ExprPtr> fields;
  for (size_t i = 0; i < call.size(); ++i) {
    for (const Field& field : call.type(i).fields())
      fields.push_back(make_field(call[i], field.name));
  }
  return make_expr("struct", fields);
}

ExprPtr expand_map_from_entries(const SqlCall& call) {
  if (call.type().inner().is_null()) return formula("map(a, a)", {call[0]});
  const auto fields = fields_if_any(call.type().inner());
  if (fields.size() != 2) call.refuse();
  const ExprPtr entries = formula(
      "list_transform(CASE WHEN len(array_unique(list_transform(a, x -> x[1]))) < len(a) "
      "THEN error('the keys of a map must differ') ELSE a END, x -> {'key': x[1], 'value': x[2]})",
      {call[0]});
  return op("entries_as_map", {entries});
}

// Keys that have no type are taken as integers.
ExprPtr expand_map(const SqlCall& call) {
  if (call.size() == 0) return formula("map([], [])", {});
  if (call.size() == 1) call.refuse();
  const ExprPtr keys = call.type().inner().is_null() ? cast(call[0], List(Int64)) : call[0];
  return formula(
      "map_from_entries(CASE WHEN len(a) = len(b) THEN list_zip(a, b) WHEN len(a) <> len(b) "
      "THEN error('a map needs as many keys as values') END)",
      {keys, call[1]});
}

Expansion looking_up(const char* function) {
  return taking({kMap, kAnything}, [function](const SqlCall& call) {
    const DataType& key = call.type().inner().fields()[0].type;
    const bool adapts = call.type(1).is_null() || (call.type(1) == String && call.constant(1));
    return null_with_arguments(call, op(function, {call[0], adapts ? call.as(1, key) : call[1]}),
                               1);
  });
}

ExprPtr expand_map_concat(const SqlCall& call) {
  std::vector<ExprPtr> entries;
  for (size_t i = 0; i < call.size(); ++i) entries.push_back(sql_call("map_entries", {call[i]}));
  if (std::ranges::all_of(std::views::iota(size_t{0}, call.size()),
                          [&](size_t i) { return call.type(i).is_null(); }))
    return literal({});
  return op("list.to_map", {sql_call("list_concat", entries)});
}

const SqlFamily kFamily(
    "Structs and maps",
    {
        {"struct_pack,struct", Arity::variadic(1), "name := a, ...",
         "A struct, also written `{'name': a}`.", expand_struct, kUnnamed},
        {"row", Arity::variadic(1), "a, b, ...",
         "A struct with numbered fields, also written `(a, b)`.", expand_struct, kUnnamed},
        {".", 1, "", "", expand_field},
        {"struct_extract,struct_extract_at", 2, "struct, name",
         "A field, by its name or position. Also `struct.name`.",
         taking({kStruct, kAnything}, expand_struct_extract)},
        {"struct_insert", Arity::variadic(2), "struct, name := a, ...", "With further fields.",
         taking({kStruct, kAnything}, expand_struct_insert)},
        {"struct_update", Arity::variadic(2), "struct, name := a, ...",
         "With fields replaced or added.", taking({kStruct, kAnything}, expand_struct_insert)},
        {"struct_concat", Arity::variadic(1), "a, b, ...", "A struct of all their fields.",
         taking({kStruct}, expand_struct_concat)},
        {"struct_keys", 1, "struct", "A list of its fields' names.",
         taking({kStruct},
                [](const SqlCall& call) {
                  return null_with_arguments(call, list_of_texts(field_names(call.type())));
                })},
        {"map",
         {0, 2},
         "keys, values",
         "A map from two lists, also written `MAP {key: value}`.",
         taking({kList}, expand_map)},
        {"map_from_entries", 1, "list", "A map from structs of a key and a value.",
         taking({kList}, expand_map_from_entries)},
        {"map_entries", 1, "map", "The other way.", taking({kMap}, calling("map.entries"))},
        {"map_keys", 1, "map", "A list of its keys.", taking({kMap}, calling("map.keys"))},
        {"map_values", 1, "map", "A list of its values.", taking({kMap}, calling("map.values"))},
        {"map_extract_value", 2, "map, key", "`map[key]`: the key's value, or null.",
         looking_up("map.get")},
        {"map_extract,element_at", 2, "map, key", "A list of that value, or an empty one.",
         macro(
             {kMap, kAnything},
             "CASE WHEN a IS NOT NULL THEN [a[b]][:coalesce(map_contains(a, b), false)::int] END")},
        {"map_contains", 2, "map, key", "Whether it has the key.", looking_up("map.contains_key")},
        {"map_contains_value", 2, "map, value", "Whether it has the value.",
         macro({kMap, kAnything}, "list_contains(map_values(a), b)")},
        {"map_contains_entry", 3, "map, key, value", "Whether the key has that value.",
         macro({kMap, kAnything}, "map_contains(a, b) AND a[b] IS NOT DISTINCT FROM c")},
        {"map_concat", Arity::variadic(1), "a, b, ...",
         "The maps as one, where a later value wins.", expand_map_concat},
    });

}  // namespace
}  // namespace frazil::sql_frontend
