// Types, as CAST and CREATE TABLE name them.
#include <charconv>

#include "frazil/frontend/sql/parser.h"
#include "frazil/frontend/sql/type_names.h"
#include "frazil/function/supertype.h"

namespace frazil::sql_frontend {
namespace {

constexpr int kFloat32Bits = 24;  // FLOAT(n) counts the bits of the mantissa.

}  // namespace

DataType Parser::type() {
  const Nesting nesting(*this);
  const Span start = peek().span;
  return pointing_errors_to(start, [&] {
    DataType result = named_type();
    while (is_at("[") &&
           (is_at("]", 1) || (peek(1).kind == Token::Kind::Number && is_at("]", 2)))) {
      advance();
      result = is_at("]") ? List(result) : Array(result, small_number());
      advance();
    }
    return result;
  });
}

int Parser::small_number() {
  const std::string& digits = peek().value;
  int value = 0;
  const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (peek().kind != Token::Kind::Number || problem != std::errc() || *end != '\0')
    refuse("a whole number");
  advance();
  return value;
}

int Parser::type_parameter() {
  expect("(");
  const int value = small_number();
  expect(")");
  return value;
}

// STRUCT(a INT), MAP(INT, TEXT) and ARRAY(INT), each also with <>.
DataType Parser::nested_type() {
  const std::string& kind = advance().key;
  const bool has_angles = advance().key == "<";
  std::vector<Field> fields;
  list_of([&] {
    std::string name = kind == "struct" ? identifier().name : "";
    fields.push_back({std::move(name), type()});
  });
  if (has_angles && is_at(">>")) {
    tokens_[at_].key.pop_back();  // Its other half closes the type around this one.
  } else {
    expect(has_angles ? ">" : ")");
  }
  if (kind == "struct") return Struct(std::move(fields));
  if (fields.size() != (kind == "map" ? 2 : 1))
    fail<SQLSyntaxError>("ARRAY takes one type, and MAP two");
  return kind == "map" ? Map(fields[0].type, fields[1].type) : List(fields[0].type);
}

DataType Parser::named_type() {
  if (is_at_any({"struct", "map", "array"}) && is_at_any({"(", "<"}, 1)) return nested_type();
  const Identifier name = identifier();
  const auto found = simple_types().find(ascii_lower(name.name));
  if (found == simple_types().end()) {
    std::vector<std::string> known;
    for (const auto& entry : simple_types()) known.push_back(entry.first);
    fail_unknown<SQLInterfaceError>(name.span, fmt::format("unknown type '{}'", name.name),
                                    ascii_lower(name.name), known);
  }
  DataType result = found->second;
  if (result == Float64) accept("precision");
  if (result == String) accept("varying");
  if (result.is_decimal() && accept("(")) {
    const int precision = small_number();
    result = Decimal(precision, accept(",") ? small_number() : 0);
    expect(")");
  } else if (is_at("(")) {
    // The length of a text and the width of an integer do not change the type, as in Polars.
    const int size = type_parameter();
    if (result.is_float()) result = size <= kFloat32Bits ? Float32 : Float64;
    if (result.id() == TypeId::Datetime) {
      result = Datetime(size <= 3   ? TimeUnit::Milliseconds
                        : size <= 6 ? TimeUnit::Microseconds
                                    : TimeUnit::Nanoseconds,
                        result.time_zone());
    }
  }
  if (result.is_signed_integer() && accept("unsigned")) return integer_type(false, result.width());
  if (result.is_temporal() && is_at_any({"with", "without"}) && is_at("time", 1)) {
    const bool has_zone = advance().key == "with";
    advance();
    expect("zone");
    if (has_zone && result.id() != TypeId::Datetime)
      fail<SQLInterfaceError>("only a TIMESTAMP can have a time zone");
    if (has_zone) result = Datetime(result.time_unit(), "UTC");
  }
  return result;
}

}  // namespace frazil::sql_frontend
