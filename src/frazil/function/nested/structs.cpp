// Making structs, and picking, adding and renaming their fields.
#include "frazil/function/nested/structs.h"

#include <unordered_set>

#include "frazil/column/gather.h"
#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

std::span<const Field> fields_of(const Call& call) {
  if (call.type().id() != TypeId::Struct) call.refuse();
  return call.type().fields();
}

size_t index_of_field(const Call& call, const std::string& name) {
  const auto fields = fields_of(call);
  const auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end()) {
    fail<StructFieldNotFoundError>("{} has no field '{}'", call.type().to_string(), name);
  }
  return found - fields.begin();
}

// A field of the result, which is a field of the first argument or else another argument.
struct Source {
  std::string name;
  size_t index;
  bool is_field = true;
};

Binding assemble(const Call& call, const std::vector<Source>& sources, bool keeps_nulls = true) {
  std::vector<Field> fields;
  std::unordered_set<std::string_view> names;
  for (const Source& source : sources) {
    if (!names.insert(source.name).second) {
      fail<DuplicateError>("a struct cannot have multiple fields with name '{}'", source.name);
    }
    fields.push_back({source.name, source.is_field ? call.type().fields()[source.index].type
                                                   : call.type(source.index)});
  }
  const DataType type = Struct(std::move(fields));
  return {
      type, [=](Columns columns) {
        const Column first = flatten(columns[0]);
        std::vector<Column> values;
        for (const Source& source : sources) {
          values.push_back(source.is_field ? first.fields()[source.index] : columns[source.index]);
        }
        return Column::of_structs(type, first.size(), std::move(values),
                                  keeps_nulls ? first.validity() : Bitmap());
      }};
}

std::vector<Source> own_fields(const Call& call) {
  std::vector<Source> sources;
  for (const Field& field : fields_of(call)) sources.push_back({field.name, sources.size()});
  return sources;
}

std::vector<Source> arguments_from(const Call& call, size_t first) {
  std::vector<Source> sources;
  for (size_t i = first; i < call.arguments.size(); ++i) {
    sources.push_back({call.arguments[i].name, i, /*is_field=*/false});
  }
  return sources;
}

Binding bind_struct(const Call& call) {
  std::vector<Source> sources = arguments_from(call, 0);
  const auto names = call.options.list<std::string>("names");
  for (size_t i = 0; i < std::min(names.size(), sources.size()); ++i) sources[i].name = names[i];
  return assemble(call, sources, /*keeps_nulls=*/false);
}

Binding bind_field(const Call& call) {
  if (call.type().id() != TypeId::Struct && !call.options.has("index")) {
    refuse_with<StructFieldNotFoundError>(call);
  }
  const auto fields = fields_of(call);
  size_t index = 0;
  if (call.options.has("index")) {
    const auto wanted = call.options.get<int64_t>("index");
    index = wanted < 0 ? wanted + fields.size() : wanted;
    if (index >= fields.size()) {
      fail<ColumnNotFoundError>("a struct of {} fields has no field {}", fields.size(), wanted);
    }
  } else {
    index = index_of_field(call, call.options.get<std::string>("name"));
  }
  return {.type = fields[index].type,
          .implementation = unary([index](const Column& column) { return column.fields()[index]; }),
          .name = fields[index].name};
}

Binding bind_with_fields(const Call& call) {
  std::vector<Source> sources = own_fields(call);
  for (const Source& added : arguments_from(call, 1)) {
    const auto same = std::ranges::find(sources, added.name, &Source::name);
    same != sources.end() && same->is_field ? void(*same = added) : sources.push_back(added);
  }
  return assemble(call, sources);
}

Binding bind_drop(const Call& call) {
  std::vector<Source> sources = own_fields(call);
  for (const std::string& name : call.options.list<std::string>("names")) {
    if (call.options.get<bool>("strict")) index_of_field(call, name);
    std::erase_if(sources, [&](const Source& source) { return source.name == name; });
  }
  return assemble(call, sources);
}

Binding bind_rename_fields(const Call& call) {
  std::vector<Source> sources = own_fields(call);
  const auto names = call.options.list<std::string>("names");
  if (names.size() != sources.size()) {
    fail<SchemaError>(
        "`struct.rename_fields` got a different number of names ({}) than fields ({})",
        names.size(), sources.size());
  }
  for (Source& source : sources) source.name = names[source.index];
  return assemble(call, sources);
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("struct", Arity::variadic(), bind_struct,
               {.options = {{"names", OptionKind::Texts}}});
  registry.add("struct.field", 1, bind_field,
               {.options = {{"name", OptionKind::Text}, {"index", OptionKind::Integer}},
                .properties = kPropagatesNulls});
  registry.add("struct.with_fields", Arity::variadic(1, /*fixed=*/1), bind_with_fields);
  registry.add("struct.eval", Arity::variadic(1, /*fixed=*/1), [](const Call& call) {
    fields_of(call);
    return assemble(call, arguments_from(call, 1));
  });
  registry.add("field", 0,
               [](const Call&) -> Binding {
                 fail<InvalidOperationError>(
                     "`field` called outside of struct context, such as `with_fields`");
               },
               {.options = {{"fields", OptionKind::Expression}}});
  registry.add("struct.drop", 1, bind_drop,
               {.options = {required("names", OptionKind::Texts), {"strict", true}},
                .properties = kPropagatesNulls});
  registry.add("struct.rename_fields", 1, bind_rename_fields,
               {.options = {required("names", OptionKind::Texts)}, .properties = kPropagatesNulls});
});

}  // namespace

ExprPtr make_field(ExprPtr structs, std::string name) {
  return make_expr("struct.field", {std::move(structs)}, {{"name", std::move(name)}});
}

}  // namespace frazil
