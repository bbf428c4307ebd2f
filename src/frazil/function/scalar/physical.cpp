// Values as they are stored: to_physical, reinterpret, bit counts, hash, and the limits of a type.
#include <bit>
#include <cmath>
#include <limits>

#include "frazil/algorithm/partition.h"
#include "frazil/column/categories.h"
#include "frazil/column/row_bytes.h"
#include "frazil/function/cast.h"
#include "frazil/function/hashed_type.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

DataType code_type(const DataType& type) { return DataType(type.categories()->physical()); }

// The physical type, where categories at any depth are codes of their own width.
DataType with_codes(const DataType& type) {
  if (type.has_categories()) return code_type(type);
  if (type.storage() == Storage::List) return List(with_codes(type.inner()));
  if (type.storage() == Storage::Array) return Array(with_codes(type.inner()), type.array_size());
  if (type.storage() != Storage::Struct) return type.physical();
  std::vector<Field> fields;
  for (const Field& field : type.fields()) fields.push_back({field.name, with_codes(field.type)});
  return Struct(std::move(fields));
}

Binding bind_to_physical(const Call& call) {
  if (call.name == "cat.physical" && !call.type().has_categories()) refuse_with<SchemaError>(call);
  const DataType storage = call.type().physical();
  const DataType type = with_codes(call.type());
  return {type,
          unary([=](const Column& column) { return cast_column(column.relabel(storage), type); })};
}

// `is_allowed(row)` is asked of each row, and one that is not is null or an error.
Column checked_relabel(const Column& column, const DataType& type, bool strict,
                       const std::function<bool(size_t)>& is_allowed) {
  Column result = column.keep_valid(Bitmap::from_test(column.size(), is_allowed)).relabel(type);
  if (strict && first_lost_row({&column, 1}, result)) {
    fail<ComputeError>("a stored value is not valid for {}", type.to_string());
  }
  return result;
}

Binding bind_from_codes(const Call& call) {
  const auto type = call.options.get<DataType>("dtype");
  if (!type.has_categories() || call.type() != code_type(type)) refuse_with<ComputeError>(call);
  const bool strict = call.options.get<bool>("strict");
  const auto kernel = [=](const Column& codes) {
    return checked_relabel(codes, type, strict,
                           [&, labels = type.categories()->labels()](size_t row) {
                             const uint32_t code = codes.values<uint32_t>()[row];
                             return code < labels.size() && labels.is_valid(code);
                           });
  };
  return {type, unary(kernel), {UInt32}, strict};
}

Binding bind_reinterpret(const Call& call) {
  const DataType& from = call.type();
  if (call.options.has("signed") == call.options.has("dtype")) {
    fail<ArgumentError>("`reinterpret` requires exactly one of `signed` or `dtype`");
  }
  if (!from.is_numeric()) call.refuse();
  if (!from.is_integer() && call.options.get_or("signed", false)) return rewrite(make_argument(0));
  const auto to = call.options.has("dtype")
                      ? call.options.get<DataType>("dtype")
                      : integer_type(call.options.get<bool>("signed"), from.width());
  if (!to.is_numeric() || to.width() != from.width() ||
      ((from.is_decimal() || to.is_decimal()) && from.storage() != to.storage())) {
    fail<ComputeError>("cannot reinterpret {} as {}", from.to_string(), to.to_string());
  }
  const auto kernel = [to](const Column& column) {
    if (!to.is_decimal()) return Column::of_values(to, column.buffer(), column.validity());
    return checked_relabel(column, to, true, [&](size_t row) {
      return fits_precision(column.values<int128_t>()[row], to.precision());
    });
  };
  return {.type = to, .implementation = unary(kernel), .fallible = to.is_decimal()};
}

// `which` is the first letter of "count", "leading" or "trailing".
int count_bits(uint128_t bits, int width, char which) {
  const auto low = static_cast<uint64_t>(bits);
  const auto high = static_cast<uint64_t>(bits >> 64);
  if (which == 'c') return width - std::popcount(low) - std::popcount(high);
  if (bits == 0) return width;
  if (which == 't') return low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high);
  return width - (high != 0 ? 64 + std::bit_width(high) : std::bit_width(low));
}

// Ones are counted as the zeros of the complement.
Binding bind_bit_count(const Call& call) {
  const DataType& type = call.type();
  if (!type.is_integer() && type != Boolean) call.refuse();
  const int width = type == Boolean ? 1 : static_cast<int>(type.width()) * 8;
  const uint128_t flip = call.name.ends_with("ones") ? ~uint128_t{0} >> (128 - width) : 0;
  const auto kernel = [=, which = call.name[8]](const Column& column) {
    return dispatch_width(column.type().width(), [&]<typename T>(T) {
      return map_values<T, uint32_t>(column, UInt32, [=](T value) {
        return count_bits(static_cast<T>(value ^ flip), width, which);
      });
    });
  };
  return {UInt32, unary(kernel), {type == Boolean ? UInt8 : type}};
}

Binding bind_hash(const Call& call) {
  const auto kernel = [seed = call.options.get<int64_t>("seed")](Columns columns) {
    return Column::of_values(UInt64, hash_rows(columns, columns[0].size(), seed).release());
  };
  return {UInt64, kernel, {hashed_type(call.type())}};
}

Binding bind_type_bound(const Call& call) {
  const DataType type =
      call.type().has_categories() ? code_type(call.type()) : call.type().physical();
  if (!type.is_numeric())
    fail<ComputeError>("cannot determine {} bound for dtype `{}`", call.name.substr(0, 5),
                       call.type().short_name());
  const bool is_upper = call.name == "upper_bound";
  if (type.is_float())
    return rewrite(make_cast(make_literal(is_upper ? HUGE_VAL : -HUGE_VAL), type));
  return rewrite(dispatch_integer(type.storage(), [&]<typename T>(T) {
    return make_literal(is_upper ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min());
  }));
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("to_physical", 1, bind_to_physical, kPropagatesNulls | kShowsCategoryCodes);
  registry.add("cat.physical", 1, bind_to_physical, kPropagatesNulls | kShowsCategoryCodes);
  registry.add("cat.to", 1, bind_from_codes,
               {.options = {required("dtype", OptionKind::Type), {"strict", true}},
                .properties = kPropagatesNulls});
  registry.add("reinterpret", 1, bind_reinterpret,
               {.options = {{"signed", OptionKind::Flag}, {"dtype", OptionKind::Type}},
                .properties = kPropagatesNulls});
  for (const std::string which : {"count", "leading", "trailing"}) {
    registry.add("bitwise_" + which + "_ones", 1, bind_bit_count, kPropagatesNulls);
    registry.add("bitwise_" + which + "_zeros", 1, bind_bit_count, kPropagatesNulls);
  }
  registry.add("hash", 1, bind_hash, {.options = {{"seed", 0}}});
  registry.add("lower_bound", 1, bind_type_bound);
  registry.add("upper_bound", 1, bind_type_bound);
  const auto add_on_labels = [&](const std::string& name, size_t arity,
                                 Properties properties = kPropagatesNulls) {
    registry.add(
        "cat." + name, arity,
        [=](const Call& call) {
          if (!call.type().has_categories()) call.refuse();
          std::vector<ExprPtr> arguments = {make_cast(make_argument(0), String)};
          while (arguments.size() < arity) arguments.push_back(make_argument(arguments.size()));
          return rewrite(make_expr("str." + name, arguments));
        },
        properties);
  };
  add_on_labels("len_bytes", 1);
  add_on_labels("len_chars", 1);
  add_on_labels("starts_with", 2);
  add_on_labels("ends_with", 2);
  add_on_labels("slice", 3, kNoProperties);
  registry.add(
      "cat.get_categories", 1,
      [](const Call& call) {
        if (!call.type().has_categories()) call.refuse();
        if (call.type().id() == TypeId::Enum) {
          return rewrite(make_expr("series", {}, {{"values", call.type().categories()->labels()}}));
        }
        return rewrite(
            make_cast(make_expr("drop_nulls", {make_expr("unique", {make_argument(0)})}), String));
      },
      kInternal);
});

}  // namespace
}  // namespace frazil
