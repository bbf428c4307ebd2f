#include "frazil/function/exact_cast.h"

#include "frazil/column/extension.h"
#include "frazil/column/format_value.h"
#include "frazil/column/gather.h"
#include "frazil/function/cast.h"
#include "frazil/function/nested/lists.h"
#include "frazil/function/scalar/kernel.h"

namespace frazil {
namespace {

// Whether `test(index, wanted)` holds for any field of `from` that `to` also has.
template <typename Test>
bool any_shared_field(const DataType& from, const DataType& to, const Test& test) {
  if (!is_plain_struct(from) || to.id() != TypeId::Struct) return false;
  for (size_t i = 0; i < from.fields().size(); ++i) {
    const auto wanted = std::ranges::find(to.fields(), from.fields()[i].name, &Field::name);
    if (wanted != to.fields().end() && test(i, wanted->type)) return true;
  }
  return false;
}

// The usual case, which needs no conversion to check.
bool are_within_53_bits(const Column& integers) {
  return vectorized([values = integers.values<uint64_t>(), rows = integers.size()] {
    uint64_t seen = 0;
    for (size_t row = 0; row < rows; ++row) seen |= values[row] + (uint64_t{1} << 53);
    return seen >> 54 == 0;
  });
}

Binding bind_exact_cast(const Call& call) {
  const auto type = call.options.get<DataType>("dtype");
  if (!may_round(call.type(), type)) return rewrite(make_cast(make_argument(0), type));
  // A literal is known by its value.
  const Argument& given = call.arguments[0];
  const std::string name = given.literal && !given.type.is_nested()
                               ? format_value(given.literal->column(), 0, {.full_floats = true})
                               : given.name;
  const auto kernel = [type, name](const Column& values) {
    return cast_exactly(values, type, name);
  };
  return {.type = type, .implementation = unary(kernel), .fallible = true};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("exact_cast", 1, bind_exact_cast,
               {.options = {required("dtype", OptionKind::Type)},
                .properties = kPropagatesNulls | kInternal});
});

}  // namespace

bool may_round(const DataType& from, const DataType& to) {
  if (is_list_like(from) && is_list_like(to)) return may_round(from.inner(), to.inner());
  if (from.is_nested()) {
    return any_shared_field(from, to, [&](size_t i, const DataType& wanted) {
      return may_round(from.fields()[i].type, wanted);
    });
  }
  if (from.id() == TypeId::Datetime && to == Date) return true;
  if (from.is_temporal()) return from.id() == to.id() && from.time_unit() > to.time_unit();
  if (to.is_float()) return from.is_integer() && from.width() >= to.width();
  return (to.is_integer() || to.is_decimal()) && (from.is_float() || from.scale() > to.scale());
}

bool would_round(const Column& values, const DataType& type) {
  const DataType& own = values.type();
  if (!may_round(own, type)) return false;
  const Column flat = flatten(values);
  if (is_list_like(own)) return would_round(segments_of(flat).values, type.inner());
  if (own.is_nested()) {
    return any_shared_field(own, type, [&](size_t i, const DataType& wanted) {
      return would_round(flat.fields()[i], wanted);
    });
  }
  if (own == Int64 && type == Float64 && are_within_53_bits(flat)) return false;
  return convert_exactly(flat, type).null_count() > flat.null_count();
}

Column cast_exactly(const Column& values, const DataType& type, std::string_view name) {
  Column converted = cast_column(values, type);
  if (would_round(values, type)) {
    fail<ComputeError>(
        "'{}' would lose digits in going from {} to {}: cast first, to the type that you mean",
        name, values.type().short_name(), type.short_name());
  }
  return converted;
}

ExprPtr make_exact_cast(ExprPtr value, const DataType& type) {
  return make_expr("exact_cast", {std::move(value)}, {{"dtype", type}});
}

Column fit_into(const Column& values, const DataType& type, std::string_view name) {
  return type.is_temporal() ? cast_column(values, type) : cast_exactly(values, type, name);
}

ExprPtr make_fitted(ExprPtr value, const DataType& type) {
  return (type.is_temporal() ? make_cast : make_exact_cast)(std::move(value), type);
}

}  // namespace frazil
