// format_value: a value as text, by a specification in the language of Python's `format`.
#include <fmt/format.h>

#include <cmath>

#include "frazil/function/cast.h"
#include "frazil/function/text/strings.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

struct Specification {
  explicit Specification(std::string_view text) {
    const Regex syntax(
        R"((?s)^(?:(.)?([<>^=]))?([-+ ])?(#)?(0)?([0-9]{1,6})?([,_])?(?:\.([0-9]{1,3}))?([sbcdoxXeEfFgG%])?$)");
    std::array<std::string_view, 10> parts;
    if (!syntax.find(text, 0, parts)) {
      fail<InvalidOperationError>("'{}' is not a valid format specification", text);
    }
    const auto first = [&](size_t i) { return parts.at(i).empty() ? '\0' : parts.at(i)[0]; };
    zeros = first(5) != 0;
    fill = first(1) != 0 ? parts[1] : (zeros ? "0" : " ");
    align = first(2);
    sign = first(3);
    alternate = first(4) != 0;
    width = first(6) != 0 ? std::stoi(std::string(parts[6])) : 0;
    separator = first(7);
    if (first(8) != 0) precision = std::stoi(std::string(parts[8]));
    code = first(9);
  }

  bool has_code(std::string_view codes) const { return codes.find(code) != std::string_view::npos; }

  // `digits` has no sign.
  void write_number(bool negative, std::string digits, std::string& out) const {
    std::string prefix = negative ? "-" : std::string(sign == '+' || sign == ' ' ? 1 : 0, sign);
    if (alternate && has_code("boxX")) prefix += {'0', code};
    const bool pads_inside = align == '=' || (align == 0 && zeros);
    if (separator != 0) {
      const size_t group = has_code("boxX") ? 4 : 3;
      const size_t whole = has_code("xX")
                               ? digits.size()
                               : std::min(digits.find_first_not_of("0123456789"), digits.size());
      std::string grouped;
      const auto is_short = [&] {
        return prefix.size() + grouped.size() + digits.size() - whole < width;
      };
      for (size_t i = 0; i < whole || (whole > 0 && pads_inside && fill == "0" && is_short());
           ++i) {
        if (i > 0 && i % group == 0) grouped += separator;
        grouped += i < whole ? digits[whole - 1 - i] : '0';
      }
      digits.replace(digits.begin(), digits.begin() + static_cast<ptrdiff_t>(whole),
                     grouped.rbegin(), grouped.rend());
    }
    if (!pads_inside) return pad(prefix + digits, '>', out);
    out = prefix;
    for (size_t i = prefix.size() + digits.size(); i < width; ++i) out += fill;
    out += digits;
  }

  void pad(std::string_view text, char usual, std::string& out) const {
    const size_t missing = width - std::min(width, count_code_points(text));
    const char side = align != 0 ? align : usual;
    const size_t before = side == '<' ? 0 : (side == '^' ? missing / 2 : missing);
    for (size_t i = 0; i <= missing; ++i) out += i == before ? text : std::string_view(fill);
  }

  void write_float(double value, std::string& out) const {
    const char letter = code == '%' ? 'f' : (code == 0 ? 'g' : code);
    const std::string pattern =
        fmt::format("{{:{}.{}{}}}", alternate ? "#" : "", precision.value_or(6), letter);
    std::string digits =
        fmt::format(fmt::runtime(pattern), std::abs(value) * (code == '%' ? 100 : 1));
    if (code == 0 && digits.find_first_not_of("0123456789") == std::string::npos) digits += ".0";
    write_number(std::signbit(value) && !std::isnan(value), code == '%' ? digits + '%' : digits,
                 out);
  }

  void write_integer(int128_t value, std::string& out) const {
    std::string digits;
    if (code == 'c') {
      if (value < 0 || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff)) {
        fail<ComputeError>("{} is not a Unicode code point of a character", value);
      }
      append_code_point(digits, static_cast<char32_t>(value));
      return pad(digits, '>', out);
    }
    const auto magnitude =
        value < 0 ? -static_cast<uint128_t>(value) : static_cast<uint128_t>(value);
    write_number(value < 0, fmt::format(fmt::runtime(std::string{'{', ':', code, '}'}), magnitude),
                 out);
  }

  std::string fill;
  char align;
  char sign;
  bool alternate;
  bool zeros;
  size_t width;
  char separator;
  std::optional<int> precision;
  char code;
};

Binding bind_format_value(const Call& call) {
  const Specification how(call.options.get<std::string>("specification"));
  const DataType& type = call.type();
  if (how.precision && type.is_numeric() && how.has_code("sbcdoxX")) {
    fail<InvalidOperationError>("a number in the format '{}' cannot have a precision", how.code);
  }
  const bool is_exact = type.is_decimal() && how.has_code("fF") && how.precision.value_or(6) < 30;
  DataType read = String;
  if (how.has_code("bcdoxX")) read = Int128;
  if (how.has_code("eEfFgG%") || (how.precision && type.is_numeric())) read = Float64;
  if (is_exact) read = Decimal(kMaxDecimalPrecision, how.precision.value_or(6));
  if (read == Int128 ? !type.is_integer() : (read != String && !type.is_numeric())) call.refuse();
  const auto kernel = [how, is_number = type.is_numeric()](Columns columns) {
    const Column values =
        columns[0].type().is_decimal() ? cast_column(columns[0], String) : columns[0];
    return write_strings(columns, String, [&](size_t row, std::string& out) {
      if (values.type() == Float64) {
        how.write_float(values.values<double>()[row], out);
      } else if (values.type() == Int128) {
        how.write_integer(values.values<int128_t>()[row], out);
      } else if (const std::string_view text = values.string_at(row); is_number) {
        how.write_number(text.starts_with('-'),
                         std::string(text.substr(text.starts_with('-') ? 1 : 0)), out);
      } else {
        how.pad(text.substr(0, skip_code_points(text, 0, how.precision.value_or(INT32_MAX))), '<',
                out);
      }
      return true;
    });
  };
  return {String, kernel, {read}, how.code == 'c'};
}

const FunctionFamily kFamily([](Registry& registry) {
  registry.add("format_value", 1, bind_format_value,
               {.options = {required("specification", OptionKind::Text)},
                .properties = kPropagatesNulls | kInternal});
});

}  // namespace
}  // namespace frazil
