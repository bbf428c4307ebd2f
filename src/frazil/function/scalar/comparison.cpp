// eq, ne, lt, le, gt, ge, eq_missing, ne_missing and is_between.
#include <cmath>
#include <limits>

#include "frazil/column/gather.h"
#include "frazil/function/cast.h"
#include "frazil/function/closed_ends.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/scalar/kernel.h"
#include "frazil/function/scalar/row_comparison.h"
#include "frazil/function/scalar/time_units.h"
#include "frazil/function/supertype.h"

namespace frazil {
namespace {

// Every comparison is equality or less-than, perhaps swapped, perhaps negated.
struct Comparison {
  bool orders = false;
  bool swaps = false;
  bool negates = false;
  bool nulls_are_values = false;

  Column operator()(Columns columns) const {
    const Column& left = columns[swaps ? 1 : 0];
    const Column& right = columns[swaps ? 0 : 1];
    const size_t rows = left.size();
    const Bitmap bits = orders ? less_rows(left, right, negates) : equal_rows(left, right, negates);
    const Bitmap valid = joint_validity(columns);
    if (!nulls_are_values || !valid) return Column::of_bits(rows, bits, valid);
    const Bitmap left_null = invert(left.row_validity(), rows);
    const Bitmap right_null = invert(right.row_validity(), rows);
    return Column::of_bits(rows, Bitmap::from_words(rows, [&](size_t w) {
                             const uint64_t both_null = left_null.word(w) & right_null.word(w);
                             return (bits.word(w) & valid.word(w)) |
                                    ((negates ? ~both_null : both_null) & ~valid.word(w));
                           }));
  }
};

bool is_exact_number(const DataType& type) { return type.is_integer() || type.is_decimal(); }

// Whether both count the same thing, though perhaps in different steps.
bool measure_alike(const DataType& left, const DataType& right) {
  if (left.is_temporal() && right.is_temporal()) return supertype(left, right).has_value();
  return left.is_numeric() && right.is_numeric();
}

void check_comparable(const Call& call, const Comparison& comparison) {
  for (const size_t side : {0, 1}) {
    const DataType& one = call.type(side);
    const DataType& other = call.type(1 - side);
    if (other.is_null()) return;
    if (one == String && other.is_temporal()) {
      fail<InvalidOperationError>(
          "cannot compare {} to a string value: use a date, datetime, time or timedelta",
          other.short_name());
    }
    const bool is_text = other == String || other.has_categories();
    if (one == String && (other.is_integer() || other.is_float())) {
      fail<ComputeError>("cannot compare string with numeric type ({})", other.short_name());
    }
    if (one.has_categories() && !is_text) {
      fail<ComputeError>("cannot compare {} with {}", one.to_string(), other.to_string());
    }
    if (one.id() == TypeId::Duration && is_instant(other)) call.refuse();
    if (one.id() == TypeId::Struct && (other.is_integer() || other.is_float())) call.refuse();
    if (one.is_nested() && (other == String || (comparison.orders && other.is_nested()))) {
      call.refuse();
    }
  }
}

// The type of the column that meets a literal, if the literal has an exact value in that type.
std::optional<DataType> type_of_column_side(const Call& call) {
  for (const size_t side : {1, 0}) {
    const auto& literal = call.arguments[side].literal;
    const DataType& type = call.type(1 - side);
    if (!literal || call.arguments[1 - side].literal) continue;
    const bool is_label = literal->type() == String && type.id() == TypeId::Enum;
    if (!is_label && !measure_alike(literal->type(), type)) continue;
    if (convert_exactly(*literal, type)) return type;
  }
  return std::nullopt;
}

// Brings values to a common step as Int128, saturating far beyond what the other side can hold.
Column scaled(const Column& column, int128_t factor) {
  if (column.is_constant()) return Column::constant(scaled(column.base(), factor), column.size());
  return dispatch_integer(column.type().storage(), [&]<typename T>(T) {
    return map_values<T, int128_t>(column, Int128, [factor](T value) {
      constexpr int128_t kMost = std::numeric_limits<int128_t>::max();
      int128_t product = 0;
      if (!__builtin_mul_overflow(value, factor, &product)) return product;
      return value > 0 ? kMost : -kMost;
    });
  });
}

// For UInt128 against a signed integer: negative numbers become zero, and the others one more.
Column shifted_to_unsigned(const Column& column) {
  if (column.is_constant()) {
    return Column::constant(shifted_to_unsigned(column.base()), column.size());
  }
  return map_values<uint128_t, uint128_t>(
      column, UInt128, [is_signed = column.type() == Int128](uint128_t bits) -> uint128_t {
        if (is_signed && static_cast<int128_t>(bits) < 0) return 0;
        return std::max(bits, bits + 1);
      });
}

// Whether turning the integers among the arguments into floats could change the outcome. Rounding
// keeps order, so it only matters against a float that is as large as the rounded integers are.
bool would_round_integers(const Argument& whole, const Argument& fractional) {
  if (!whole.type.is_integer() || !fractional.type.is_float()) return false;
  if (whole.literal) return !convert_exactly(*whole.literal, fractional.type);
  if (whole.type.width() < 8) return false;
  return !fractional.literal ||
         (!fractional.literal->is_null() && !(std::abs(fractional.literal->as_double()) < 0x1p53));
}

// Compares in Float64, and settles the ties of large numbers as integers.
Column compare_with_floats(Columns columns, size_t whole_side, const Comparison& comparison) {
  const std::array rounded = {cast_column(columns[0], Float64), cast_column(columns[1], Float64)};
  const Column outcome = comparison(rounded);
  const Column& wholes = columns[whole_side];
  const size_t rows = wholes.size();
  const Bitmap ties = equal_rows(rounded[0], rounded[1]);
  const Rows<double> floats(rounded[1 - whole_side]);
  const Indices tied = Indices::of_set_bits(ties, rows);
  if (std::ranges::all_of(tied, [&](size_t row) { return std::abs(floats[row]) < 0x1p53; }))
    return outcome;
  // A float that the integers' type cannot hold is just above them all.
  const Column exact =
      flatten(cast_column(rounded[1 - whole_side], wholes.type(), /*strict=*/false));
  const Bitmap is_less = less_rows(wholes, exact);
  const Bitmap is_equal = equal_rows(wholes, exact);
  Vector<double> signs(rows);
  for (size_t row = 0; row < rows; ++row)
    signs[row] = !exact.is_valid(row) || is_less[row] ? -1 : (is_equal[row] ? 0 : 1);
  std::array<Column, 2> by_sign;
  by_sign[whole_side] = Column::of_values(Float64, signs.release(), wholes.row_validity());
  by_sign[1 - whole_side] = Column::of_values(Float64, Vector<double>(rows, 0).release(),
                                              columns[1 - whole_side].row_validity());
  return choose(ties, comparison(by_sign), outcome);
}

// Compares by value where casting to the supertype could overflow or round.
std::optional<Binding> bind_by_value(const Call& call, const Comparison& comparison) {
  const DataType& left = call.type(0);
  const DataType& right = call.type(1);
  if (left == right || !measure_alike(left, right)) return std::nullopt;
  if ((left == UInt128 && right.is_signed_integer()) ||
      (right == UInt128 && left.is_signed_integer())) {
    const Elementwise kernel = [comparison](Columns columns) {
      return comparison(
          std::array{shifted_to_unsigned(columns[0]), shifted_to_unsigned(columns[1])});
    };
    return Binding{
        Boolean, kernel, {left == UInt128 ? left : Int128, right == UInt128 ? right : Int128}};
  }
  for (const size_t side : {0, 1}) {
    if (!would_round_integers(call.arguments[side], call.arguments[1 - side])) continue;
    return Binding{Boolean,
                   [=](Columns columns) { return compare_with_floats(columns, side, comparison); }};
  }
  const bool has_decimal = left.is_decimal() || right.is_decimal();
  if (!left.is_temporal() && !(has_decimal && is_exact_number(left) && is_exact_number(right))) {
    return std::nullopt;
  }
  const auto steps = [](const DataType& type) {
    return type.is_temporal() ? int128_t{ticks_per_day(type)} : kPowersOfTen[type.scale()];
  };
  const int128_t finest = std::max(steps(left), steps(right));
  const Elementwise kernel = [comparison, left_factor = finest / steps(left),
                              right_factor = finest / steps(right)](Columns columns) {
    return comparison(
        std::array{scaled(columns[0], left_factor), scaled(columns[1], right_factor)});
  };
  return Binding{Boolean, kernel};
}

DataType compared_type(const Call& call, const Comparison& comparison) {
  const DataType& left = call.type(0);
  const DataType& right = call.type(1);
  // A bare integer must not narrow an integer column, as it may in arithmetic.
  const bool by_types =
      (left.is_integer() && right.is_integer()) || left == String || right == String;
  const auto common = by_types ? supertype(left, right) : supertype(call.arguments);
  if (!common) {
    fail<SchemaError>("cannot compare '{}' of type {} with '{}' of type {}", call.arguments[0].name,
                      left.to_string(), call.arguments[1].name, right.to_string());
  }
  if (!comparison.orders) return *common;
  // An Enum orders as it was declared, and a Categorical by its labels.
  if (left.id() == TypeId::Enum) return left;
  if (right.id() == TypeId::Enum) return right;
  return common->id() == TypeId::Categorical ? String : *common;
}

Binding bind_comparison(const Call& call, const Comparison& comparison) {
  check_comparable(call, comparison);
  for (const size_t side : {0, 1}) {
    const std::string& zone = call.type(1 - side).time_zone();
    if (call.type(side) != Date || zone.empty()) continue;
    std::vector<ExprPtr> operands = all_arguments(call);
    operands[side] = make_expr("start_of_day", {operands[side]}, {{"time_zone", zone}});
    return rewrite(make_expr(std::string(call.name), operands));
  }
  std::optional<DataType> type = type_of_column_side(call);
  if (!type) {
    if (auto binding = bind_by_value(call, comparison)) return *binding;
    type = compared_type(call, comparison);
  }
  return {Boolean, Elementwise(comparison), {*type, *type}};
}

Binding bind_is_between(const Call& call) {
  const ClosedEnds ends(call.options);
  const char* above = ends.has_start ? "ge" : "gt";
  const char* below = ends.has_end ? "le" : "lt";
  return rewrite(make_expr("and", {make_expr(above, {make_argument(0), make_argument(1)}),
                                   make_expr(below, {make_argument(0), make_argument(2)})}));
}

const FunctionFamily kFamily([](Registry& registry) {
  const auto add = [&](const char* name, Comparison comparison,
                       std::optional<Comparator> comparator = {},
                       FunctionId id = FunctionId::Other) {
    registry.add(name, 2, [=](const Call& call) { return bind_comparison(call, comparison); },
                 {.properties = comparator ? kPropagatesNulls : kNoProperties,
                  .id = id,
                  .comparator = comparator});
  };
  add("eq", {}, Comparator{.equal = true});
  add("ne", {.negates = true}, Comparator{.less = true, .greater = true});
  add("lt", {.orders = true}, Comparator{.less = true});
  add("gt", {.orders = true, .swaps = true}, Comparator{.greater = true});
  add("ge", {.orders = true, .negates = true}, Comparator{.equal = true, .greater = true});
  add("le", {.orders = true, .swaps = true, .negates = true},
      Comparator{.less = true, .equal = true});
  add("eq_missing", {.nulls_are_values = true}, {}, FunctionId::EqualOrBothNull);
  add("ne_missing", {.negates = true, .nulls_are_values = true});
  registry.add("is_between", 3, bind_is_between, {.options = {common_options::closed("both")}});
});

}  // namespace
}  // namespace frazil
