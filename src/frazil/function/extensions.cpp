#include "frazil/function/extensions.h"

#include <algorithm>

#include "frazil/column/extension.h"
#include "frazil/column/objects.h"
#include "frazil/column/row_bytes.h"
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

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("ext.to", 1, bind_extension_to);
  registry.add("ext.storage", 1, bind_extension_storage);
  registry.add("ext.key", 1, [](const Call&) {
    return Binding{Binary, unary([](const Column& in) { return encode_rows(in, RowBytes::Key); })};
  });
});

}  // namespace

std::optional<Binding> bind_on_extension(const Call& call) {
  if (std::ranges::none_of(call.arguments, is_extension, &Argument::type)) return std::nullopt;
  const std::string name(call.name);
  const DataType& type = call.type();
  const bool reads_fields = name.starts_with("struct.") || name.starts_with("name.");
  if ((reads_fields && is_extension(type)) || std::ranges::count(kFieldwise, name) > 0) {
    call.refuse();
  }
  if (call.arguments.size() > 1) return std::nullopt;

  const ExprPtr inner = make_expr(is_object(type) ? "ext.key" : "ext.storage", {make_argument(0)});
  if (name == "hash") return rewrite(make_expr(name, {inner}, call.options));
  if (name == "to_physical") {
    return rewrite(is_object(type) ? make_argument(0) : make_expr(name, {inner}));
  }
  if (name != "min" && name != "max") return std::nullopt;
  if (is_object(type)) call.refuse();
  return rewrite(make_expr("ext.to", {make_expr(name, {inner})}, {{"dtype", type}}));
}

}  // namespace frazil
