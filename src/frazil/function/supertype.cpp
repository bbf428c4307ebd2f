#include "frazil/function/supertype.h"

#include <algorithm>

#include "frazil/base/check.h"
#include "frazil/column/uuid.h"
#include "frazil/function/cast.h"

namespace frazil {
namespace {

using Found = std::optional<DataType>;

// `low` comes before `high` among the TypeIds, or has the same one.
DataType of_numbers(const DataType& low, const DataType& high) {
  if (high.is_integer()) {
    if (low.is_signed_integer() == high.is_signed_integer()) return high;
    return integer_type(true, std::max(low.width(), 2 * high.width()));
  }
  if (high.is_float()) {
    if (low.is_float() || low.width() < high.width()) return high;
    return low.width() == 2 ? Float32 : Float64;
  }
  if (low.is_float()) return Float64;
  if (low.is_integer()) {
    const bool fits = integer_digits(low) <= integer_digits(high);
    return fits ? high : Decimal(kMaxDecimalPrecision, high.scale());
  }
  const int scale = std::max(low.scale(), high.scale());
  const int digits = std::max(integer_digits(low), integer_digits(high));
  return Decimal(std::min(digits + scale, kMaxDecimalPrecision), scale);
}

Found with_temporal(const DataType& low, const DataType& high) {
  if (low.is_float()) return high == Date && low != Float64 ? Float32 : Float64;
  if (low == Int32 || low == Int64) return high == Date ? low : Int64;
  if ((low == UInt32 || low == UInt64) && high != Time) return Int64;
  if (low == Date && high.id() == TypeId::Datetime) return high;
  if (low.id() != high.id() || low.time_zone() != high.time_zone()) return std::nullopt;
  return low.time_unit() < high.time_unit() ? low : high;
}

Found of_structs(const DataType& left, const DataType& right) {
  std::vector<Field> fields(left.fields().begin(), left.fields().end());
  for (const Field& field : right.fields()) {
    const auto same_name = std::ranges::find(fields, field.name, &Field::name);
    if (same_name == fields.end()) {
      fields.push_back(field);
      continue;
    }
    const Found type = supertype(same_name->type, field.type);
    if (!type) return std::nullopt;
    same_name->type = *type;
  }
  return Struct(std::move(fields));
}

Found of_nested(const DataType& left, const DataType& right) {
  const auto either_is = [&](TypeId id) { return left.id() == id || right.id() == id; };
  if (either_is(TypeId::Struct) || either_is(TypeId::Map)) {
    if (left.id() != right.id()) return std::nullopt;
    if (left.id() == TypeId::Struct) return of_structs(left, right);
  }
  const Found inner = supertype(left.inner(), right.inner());
  if (!inner) return std::nullopt;
  if (either_is(TypeId::Map)) return Map(inner->fields()[0].type, inner->fields()[1].type);
  if (either_is(TypeId::List)) return List(*inner);
  if (left.array_size() != right.array_size()) return std::nullopt;
  return Array(*inner, left.array_size());
}

// The type that a bare list of numbers takes on meeting `other`.
DataType adapted_list(const Argument& list, const DataType& other) {
  if (other.id() != TypeId::List || !other.inner().is_numeric() || !list.literal) return list.type;
  const bool fits = other.inner().is_float() ||
                    (list.type.inner().is_integer() && convert_exactly(*list.literal, other));
  return fits ? other : list.type;
}

// The type that a bare number takes on meeting `other`.
DataType adapted(const Argument& number, const DataType& other) {
  if (number.type.is_nested()) return adapted_list(number, other);
  if (other.is_float()) return other;
  if (!number.type.is_integer()) return number.type;
  if (other.is_decimal()) return Decimal(kMaxDecimalPrecision, other.scale());
  if (!other.is_integer()) return number.type;
  // One whose value is not known is a choice among small numbers.
  if (!number.literal || convert_exactly(*number.literal, other)) return other;
  const bool is_signed = other.is_signed_integer() || number.literal->as_double() < 0;
  for (size_t width = 1; width <= 16; width *= 2) {
    DataType type = integer_type(is_signed, width);
    if (convert_exactly(*number.literal, type)) return type;
  }
  return number.type;
}

}  // namespace

DataType integer_type(bool is_signed, size_t width) {
  const auto first = static_cast<int>(is_signed ? TypeId::Int8 : TypeId::UInt8);
  return DataType(static_cast<TypeId>(first + __builtin_ctzl(std::min<size_t>(width, 16))));
}

int integer_digits(const DataType& type) {
  if (type.is_decimal()) return type.precision() - type.scale();
  switch (type.width()) {
    case 1: return 3;
    case 2: return 5;
    case 4: return 10;
    case 8: return type.is_signed_integer() ? 19 : 20;
    default: return 39;
  }
}

std::optional<DataType> supertype(const DataType& left, const DataType& right) {
  if (left == right) return left;
  const bool in_order = left.id() <= right.id();
  const DataType& low = in_order ? left : right;
  const DataType& high = in_order ? right : left;
  if (low.is_null()) return high;
  if (low == Binary && is_uuid(high)) return Binary;
  if (is_extension(low) || is_extension(high)) return std::nullopt;
  if (high.is_nested()) return low.is_nested() ? of_nested(left, right) : std::nullopt;
  if (low == String && high == Binary) return Binary;
  if (low == String || high == String) return String;
  if (low == Boolean) return high.is_integer() || high.is_float() ? Found(high) : std::nullopt;
  if (high.is_numeric()) return of_numbers(low, high);
  return high.is_temporal() ? with_temporal(low, high) : std::nullopt;
}

std::optional<DataType> supertype(std::span<const Argument> arguments) {
  const auto is_text_literal = [](const Argument& argument) {
    return argument.literal && argument.type == String;
  };
  Found common = Null;
  for (const Argument& argument : arguments) {
    if (argument.untyped || is_text_literal(argument)) continue;
    common = supertype(*common, argument.type);
    if (!common) return std::nullopt;
  }
  const bool has_typed = !common->is_null();
  for (const Argument& argument : arguments) {
    if (argument.untyped) {
      const DataType type = has_typed ? adapted(argument, *common) : argument.type;
      const bool stays_64_bits = *common == UInt64 && type.is_signed_integer() && type != Int128;
      common = stays_64_bits ? Int64 : supertype(*common, type);
    } else if (is_text_literal(argument) && !common->has_categories()) {
      common = supertype(*common, String);
    }
    if (!common) return std::nullopt;
  }
  return common;
}

DataType common_type(const Call& call, std::span<const Argument> arguments) {
  if (const auto type = supertype(arguments)) return *type;
  std::string types;
  for (const Argument& argument : arguments) {
    types += (types.empty() ? "" : " and ") + argument.type.short_name();
  }
  const std::string message =
      fmt::format("failed to determine supertype of {} in `{}`", types, call.name);
  const auto has = [&](auto test) { return std::ranges::any_of(arguments, test, &Argument::type); };
  const auto has_id = [&](TypeId id) {
    return has([id](const DataType& type) { return type.id() == id; });
  };
  const bool has_number =
      has([](const DataType& type) { return type.is_integer() || type.is_float(); });
  if ((has_id(TypeId::String) && has(&DataType::is_nested)) ||
      (has_id(TypeId::Struct) && has_number) ||
      (has_id(TypeId::Duration) && (has_id(TypeId::Date) || has_id(TypeId::Datetime)))) {
    throw InvalidOperationError(message);
  }
  throw SchemaError(message);
}

void refuse_ambiguous_numbers(const Call& call) {
  const auto is_bare = [](const Argument& one) { return one.untyped && one.type.is_numeric(); };
  if (std::ranges::none_of(call.arguments, is_bare)) return;
  for (const Argument& other : call.arguments) {
    if (other.type.is_temporal() || other.type.is_nested()) {
      fail<InvalidOperationError>("`{}` got invalid or ambiguous dtypes: {} and a bare number",
                                  call.name, other.type.short_name());
    }
  }
}

bool differs_only_by_nulls(const DataType& from, const DataType& to) {
  if (from == to || from.is_null()) return true;
  if (from.id() != to.id() || !from.is_nested()) return false;
  if (is_extension(from) || is_extension(to)) return false;
  if (from.id() == TypeId::Array && from.array_size() != to.array_size()) return false;
  if (from.id() != TypeId::Struct) return differs_only_by_nulls(from.inner(), to.inner());
  return std::ranges::equal(from.fields(), to.fields(), [](const Field& own, const Field& wanted) {
    return own.name == wanted.name && differs_only_by_nulls(own.type, wanted.type);
  });
}

}  // namespace frazil
