// Functions of their argument's type, never of its values. A null literal stands for a type.

#include "frazil/column/builder.h"
#include "frazil/function/exact_cast.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/supertype.h"
#include "frazil/function/user_function.h"
#include "frazil/syntax/selector.h"

namespace frazil {
namespace {

const DataType& inner_of(const Call& call) {
  if (!is_list_like(call.type())) call.refuse();
  return call.type().inner();
}

DataType with_sign(const Call& call, bool is_signed) {
  if (!call.type().is_integer()) call.refuse();
  return integer_type(is_signed, call.type().width());
}

Binding named_literal(const Scalar& value) {
  Binding binding = rewrite(make_literal(value));
  binding.name = "literal";
  return binding;
}

Binding named_series(ColumnBuilder& values) {
  Binding binding = rewrite(make_expr("series", {}, {{"values", values.finish()}}));
  binding.name = "literal";
  return binding;
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add_type = [&](const char* name, DataType (*change)(const Call&),
                            OptionSpecs options = {}) {
    registry.add(name, 1,
                 [change](const Call& call) { return named_literal(Scalar::null(change(call))); },
                 {.options = std::move(options)});
  };
  add_type("dtype.of", [](const Call& call) { return call.type(); });
  add_type("dtype.inner", [](const Call& call) { return inner_of(call); });
  add_type("dtype.wrap_in_list", [](const Call& call) { return List(call.type()); });
  add_type("dtype.wrap_in_array",
           [](const Call& call) {
             return Array(call.type(), std::max<int64_t>(call.options.get<int64_t>("width"), 0));
           },
           {required("width", OptionKind::Integer)});
  add_type("dtype.to_signed", [](const Call& call) { return with_sign(call, /*is_signed=*/true); });
  add_type("dtype.to_unsigned",
           [](const Call& call) { return with_sign(call, /*is_signed=*/false); });

  registry.add("cast_like", 2,
               [](const Call& call) {
                 Options options = call.options.given();
                 options.set("dtype", call.type(1));
                 return rewrite(make_expr("cast", {make_argument(0)}, options));
               },
               {.options = common_options::cast_like()});
  // Each field of a struct, as the type of the second argument.
  registry.add(
      "fit_fields_like", 2,
      [](const Call& call) {
        if (call.type().id() != TypeId::Struct) call.refuse();
        std::vector<Field> fields;
        for (const Field& field : call.type().fields())
          fields.push_back({field.name, call.type(1)});
        return rewrite(make_exact_cast(make_argument(0), Struct(std::move(fields))));
      },
      kInternal);
  registry.add("dtype.display", 1,
               [](const Call& call) { return named_literal(call.type().short_name()); });
  registry.add("dtype.eq", 2,
               [](const Call& call) { return named_literal(call.type(0) == call.type(1)); });
  registry.add("dtype.matches", 1,
               [](const Call& call) {
                 Schema schema;
                 schema.add({"", call.type()});
                 return named_literal(
                     !select_columns(call.options.get<ExprPtr>("selector"), schema).empty());
               },
               {.options = {required("selector", OptionKind::Expression)}});
  registry.add("dtype.default_value", 1,
               [](const Call& call) {
                 const Column value = placeholder_value(
                     call.type(), call.options.get<bool>("numeric_to_one"),
                     std::max<int64_t>(call.options.get<int64_t>("num_list_values"), 0));
                 return named_literal(Scalar::at(value, 0));
               },
               {.options = {{"numeric_to_one", false}, {"num_list_values", 0}}});
  registry.add("dtype.shape", 1, [](const Call& call) {
    if (call.type().id() != TypeId::Array) call.refuse();
    ColumnBuilder sizes(UInt32);
    for (const DataType* type = &call.type(); type->id() == TypeId::Array; type = &type->inner()) {
      sizes.append_value(static_cast<uint32_t>(type->array_size()));
    }
    return named_series(sizes);
  });
  registry.add("dtype.field_names", 1, [](const Call& call) {
    if (call.type().id() != TypeId::Struct) call.refuse();
    ColumnBuilder names(String);
    for (const Field& field : call.type().fields()) names.append_string(field.name);
    return named_series(names);
  });
});

}  // namespace
}  // namespace frazil
