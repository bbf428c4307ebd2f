// The operators of numbers and bits.
#include <algorithm>

#include "frazil/frontend/sql/functions/expansions.h"
#include "frazil/frontend/sql/functions/intervals.h"
#include "frazil/function/supertype.h"

namespace frazil::sql_frontend {
namespace {

bool has_operand(const SqlCall& call, bool (*test)(const DataType&)) {
  return test(call.type(0)) || test(call.type(call.size() - 1));
}

bool is_of_time(const DataType& type) { return type.is_temporal() || has_interval_parts(type); }

// A text literal beside a number is read as one.
std::vector<ExprPtr> numeric_operands(const SqlCall& call) {
  for (size_t i = 0; i < 2; ++i) {
    const DataType& type = call.type(i);
    const bool adapts = type == String && call.constant(i) && call.type(1 - i).is_numeric();
    if (!type.is_numeric() && !type.is_null() && type != Boolean && !adapts) call.refuse();
  }
  return call.alike();
}

bool has_only_nulls(const SqlCall& call) {
  return call.type(0).is_null() && call.type(1).is_null();
}

// The engine also works on each element of a list, as Polars does.
Expansion operator_of(const char* function) {
  return [function](const SqlCall& call) {
    if (has_operand(call, is_of_time)) return expand_temporal_arithmetic(call);
    const bool is_nested = has_operand(call, [](const DataType& type) { return type.is_nested(); });
    return make_expr(function, is_nested ? call.arguments() : numeric_operands(call));
  };
}

// An unsigned number gets the signed type that holds its opposite.
ExprPtr expand_negation(const SqlCall& call) {
  if (is_of_time(call.type())) return expand_temporal_arithmetic(call);
  return taking({kNumber}, [](const SqlCall& number) {
    const DataType& type = number.type();
    if (type.is_decimal()) return op("sub", {0, number[0]});
    if (!type.is_unsigned_integer()) return op("neg", {number[0]});
    return op("neg", {cast(number[0], integer_type(true, std::min<size_t>(2 * type.width(), 16)))});
  })(call);
}

ExprPtr expand_remainder(const SqlCall& call) {
  return has_only_nulls(call) ? literal({}) : make_expr("remainder", numeric_operands(call));
}

// The quotient, cut towards zero; null for a divisor of zero.
ExprPtr expand_quotient(const SqlCall& call) {
  const std::vector<ExprPtr> operands = numeric_operands(call);
  if (call.type(0).is_null() || call.type(1).is_null()) return null_of(Int64);
  const ExprPtr divisor = formula("nullif(a, 0)", {operands[1]});
  if (has_operand(call, [](const DataType& type) { return type.is_float(); }))
    return cast(op("truncate", {op("truediv", {operands[0], divisor})}), Int64);
  if (has_operand(call, [](const DataType& type) { return type.is_decimal(); })) {
    const ExprPtr multiple = op("sub", {operands[0], op("remainder", {operands[0], divisor})});
    return cast(op("floordiv", {multiple, divisor}), Decimal(kMaxDecimalPrecision, 0));
  }
  const bool is_wide = has_operand(call, [](const DataType& type) {
    return type.is_integer() && type.width() > (type.is_signed_integer() ? 8 : 4);
  });
  const DataType type = is_wide ? Int128 : Int64;
  const ExprPtr quotient = op("truncdiv", {cast(operands[0], type), cast(operands[1], type)});
  return call.type(0) == UInt64 && call.type(1) == UInt64 ? cast(quotient, UInt64) : quotient;
}

Expansion on_bits(const char* function) {
  return [function](const SqlCall& call) {
    for (size_t i = 0; i < call.size(); ++i) {
      const DataType& type = call.type(i);
      if (!type.is_integer() && type != Boolean && !type.is_null()) call.refuse();
    }
    if (call.type(0).is_null() && call.type(call.size() - 1).is_null()) return literal({});
    return make_expr(function, call.arguments());
  };
}

// A literal has no width that the user chose, so it is shifted as a BIGINT if need be.
ExprPtr expand_shift(const SqlCall& call) {
  if (!call.type().is_integer()) call.refuse();
  if (call.name() == ">>") return op("shift_right", {call[0], call[1]});
  const bool widens = call.constant(0) && call.type() == Int32;
  return op("shift_left", {widens ? cast(call[0], Int64) : call[0], call[1]});
}

ExprPtr expand_bit_count(const SqlCall& call) {
  if (!call.type().is_integer()) call.refuse();
  return cast(op("bitwise_count_ones", {call[0]}), Int64);
}

const SqlFamily kFamily(
    "Numbers",
    {
        {"+", 2, "", "", operator_of("add"), kKeepsMonths},
        {"-", 2, "", "", operator_of("sub"), kKeepsMonths},
        {"*", 2, "", "", operator_of("mul"), kKeepsMonths},
        {"/", 2, "", "", operator_of("truediv"), kKeepsMonths},
        {"-", 1, "", "", expand_negation, {.is_unnamed = true, .keeps_months = true}},
        {"^,**", 2, "", "", macro({kFloat}, "pow(a::double, b::double)")},
        {"%", 2, "", "", expand_remainder},
        {"//", 2, "", "", expand_quotient},
        {"&", 2, "", "", on_bits("and")},
        {"|", 2, "", "", on_bits("or")},
        {"#", 2, "", "", on_bits("xor")},
        {"<<,>>", 2, "", "", taking({kNumber, kInteger}, expand_shift)},
        {"add", 2, "a, b", "`a + b`.", macro({kAnything}, "a + b")},
        {"subtract", 2, "a, b", "`a - b`.", macro({kAnything}, "a - b")},
        {"multiply", 2, "a, b", "`a * b`.", macro({kAnything}, "a * b")},
        {"mod", 2, "a, b", "`a % b`: the remainder, with the sign of `a`.", expand_remainder},
        {"div,divide", 2, "a, b", "`a // b`: the quotient, cut towards zero.", expand_quotient},
        {"fdiv", 2, "a, b", "The quotient, rounded down.", macro({kFloat}, "floor(a / b)")},
        {"fmod", 2, "a, b", "The remainder, with the sign of `b`.",
         taking({kFloat}, calling("mod"))},
        {"bit_and,bitand", 2, "a, b", "`a & b`.", on_bits("and")},
        {"bit_or,bitor", 2, "a, b", "`a | b`.", on_bits("or")},
        {"bit_xor,bitxor,xor", 2, "a, b", "`a # b`: the exclusive or.", on_bits("xor")},
        {"bit_not,bitnot", 1, "x", "`~x`.", on_bits("not")},
        {"bit_count,bitcount", 1, "x", "The number of bits that are set.",
         taking({kNumber}, expand_bit_count)},
    });

}  // namespace
}  // namespace frazil::sql_frontend
