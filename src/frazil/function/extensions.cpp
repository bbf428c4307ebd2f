#include "frazil/function/extensions.h"

#include <algorithm>

#include "frazil/column/extension.h"
#include "frazil/column/objects.h"
#include "frazil/column/row_bytes.h"
#include "frazil/column/type_parts.h"
#include "frazil/column/uuid.h"
#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

// These take Structs field by field.
constexpr std::string_view kFieldwise[] = {"add", "sub", "mul", "truediv", "floordiv", "mod"};

Binding bind_extension_to(const Call& call) {
  const auto type = call.options.get<DataType>("dtype");
  if (class_of(type) != kExtensionClass) {
    fail<InvalidOperationError>("`ext.to` needs an extension type, not {}", type.to_string());
  }
  if (call.type() != storage_type(type)) {
    fail<SchemaError>("storage type mismatch in `ext.to`: expected {}, got {}",
                      storage_type(type).short_name(), call.type().short_name());
  }
  return {type, unary([type](const Column& storage) { return to_extension(storage, type); })};
}

Binding bind_extension_storage(const Call& call) {
  if (class_of(call.type()) != kExtensionClass) return rewrite(make_argument(0));
  return {storage_type(call.type()), unary(storage_of)};
}

// A flat column, with its storage in the place of each extension type at any depth.
Column unwrapped(const Column& column) {
  const DataType& type = column.type();
  if (is_object(type)) fail<InvalidOperationError>("nested objects are not supported here");
  if (is_extension(type)) return unwrapped(storage_of(column));
  if (!type.is_nested()) return column;
  if (type.id() == TypeId::Struct) {
    std::vector<Field> fields(type.fields().begin(), type.fields().end());
    std::vector<Column> parts(fields.size());
    for (size_t i = 0; i < fields.size(); ++i) {
      parts[i] = unwrapped(column.fields()[i]);
      fields[i].type = parts[i].type();
    }
    return Column::of_structs(Struct(fields), column.size(), parts, column.validity());
  }
  const Column elements = unwrapped(column.elements());
  const DataType& inner = elements.type();
  if (type.id() == TypeId::Array) {
    return Column::of_arrays(Array(inner, type.array_size()), column.size(), elements,
                             column.validity());
  }
  const bool is_map = type.id() == TypeId::Map;
  return Column::of_lists(
      is_map ? Map(inner.fields()[0].type, inner.fields()[1].type) : List(inner), column.buffer(),
      elements, column.validity());
}

// A UUID is its bytes to the functions of Binary, and wherever it meets other bytes.
std::optional<Binding> bind_on_uuid_bytes(const Call& call) {
  if (std::ranges::none_of(call.arguments, is_uuid, &Argument::type)) return std::nullopt;
  const auto has_bytes = [](const DataType& type) {
    return type == Binary || (type.storage() == Storage::List && type.inner() == Binary);
  };
  if (!call.name.starts_with("bin.") &&
      std::ranges::none_of(call.arguments, has_bytes, &Argument::type)) {
    return std::nullopt;
  }
  std::vector<ExprPtr> arguments;
  for (const Argument& argument : call.arguments) {
    const ExprPtr own = make_argument(arguments.size());
    arguments.push_back(is_uuid(argument.type) ? make_expr("ext.storage", {own}) : own);
  }
  return rewrite(make_expr(std::string(call.name), arguments, call.options.given()));
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add(
      "ext.unwrap", 1,
      [](const Call& call) {
        return Binding{unwrapped(Column::empty(call.type())).type(), unary(unwrapped)};
      },
      kPropagatesNulls | kInternal);
  registry.add("ext.to", 1, bind_extension_to,
               {.options = {required("dtype", OptionKind::Type)}, .properties = kPropagatesNulls});
  registry.add("ext.storage", 1, bind_extension_storage, kPropagatesNulls);
  registry.add(
      "ext.key", 1,
      [](const Call&) {
        return Binding{Binary,
                       unary([](const Column& in) { return encode_rows(in, RowBytes::Key); })};
      },
      kPropagatesNulls | kInternal);
});

}  // namespace

std::optional<Binding> bind_on_extension(const Call& call) {
  const bool shows_storage =
      call.name == "to_physical" || call.name == "struct.json_encode" || call.name == "hash";
  if (shows_storage && !is_extension(call.type()) && has_part(call.type(), is_extension)) {
    const ExprPtr plain = make_expr("ext.unwrap", {make_argument(0)});
    return rewrite(make_expr(std::string(call.name), {plain}, call.options.given()));
  }
  if (std::ranges::none_of(call.arguments, is_extension, &Argument::type)) return std::nullopt;
  if (std::optional<Binding> on_bytes = bind_on_uuid_bytes(call)) return on_bytes;
  const std::string name(call.name);
  const DataType& type = call.type();
  const bool reads_fields = name.starts_with("struct.") || name.starts_with("name.");
  if ((reads_fields && is_extension(type)) || std::ranges::count(kFieldwise, name) > 0) {
    call.refuse();
  }
  if (call.arguments.size() > 1) return std::nullopt;

  const ExprPtr inner = make_expr(is_object(type) ? "ext.key" : "ext.storage", {make_argument(0)});
  if (name == "hash") return rewrite(make_expr(name, {inner}, call.options.given()));
  if (name == "to_physical") {
    return rewrite(is_object(type) ? make_argument(0) : make_expr(name, {inner}));
  }
  if (name != "min" && name != "max") return std::nullopt;
  if (is_object(type)) call.refuse();
  return rewrite(make_expr("ext.to", {make_expr(name, {inner})}, {{"dtype", type}}));
}

}  // namespace frazil
