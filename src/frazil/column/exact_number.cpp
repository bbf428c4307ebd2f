#include "frazil/column/exact_number.h"

#include <charconv>
#include <cmath>

#include "frazil/column/dispatch.h"

namespace frazil {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";
constexpr int64_t kMostIntegerDigits = 39;

template <typename T>
bool parse_whole_text(std::string_view text, T& out) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), out);
  return end == text.end() && error == std::errc();
}

// The number times 10^scale, with no leading zeros; none unless that is an integer of 128 bits or
// so.
std::optional<std::string> scaled_digits(std::string_view number, int scale) {
  const bool is_negative = number.starts_with('-');
  if (is_negative || number.starts_with('+')) number.remove_prefix(1);
  int32_t exponent = 0;
  if (const size_t mark = number.find_first_of("eE"); mark != std::string_view::npos) {
    const std::string_view power = number.substr(mark + 1);
    if (!parse_whole_text(power.substr(power.starts_with('+') ? 1 : 0), exponent))
      return std::nullopt;
    number = number.substr(0, mark);
  }
  int64_t zeros = int64_t{exponent} + scale;
  std::string digits(number);
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    zeros -= static_cast<int64_t>(digits.size() - point);
  }
  if (digits.empty() || digits.find_first_not_of(kDecimalDigits) != std::string::npos)
    return std::nullopt;
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.empty()) return "0";
  for (; digits.back() == '0'; ++zeros) digits.pop_back();
  if (zeros < 0 || zeros + std::ssize(digits) > kMostIntegerDigits) return std::nullopt;
  return (is_negative ? "-" : "") + digits.append(zeros, '0');
}

// As a double, which holds the narrower floats exactly. None if it is out of range.
std::optional<double> nearest_float(std::string_view number, const DataType& type) {
  double value = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
  if (end != number.end() || error == std::errc::invalid_argument) return std::nullopt;
  if (error == std::errc::result_out_of_range) {
    const bool is_tiny =
        number.find("e-") != std::string_view::npos || number.find("E-") != std::string_view::npos;
    return is_tiny ? std::optional(number.starts_with('-') ? -0.0 : 0.0) : std::nullopt;
  }
  if (float narrow = 0; type == Float32) {
    value = parse_whole_text(number, narrow) ? narrow : static_cast<float>(value);
  }
  if (type == Float16) value = Half::from(value).to_float();
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool append_nearest_float(ColumnBuilder& out, std::string_view number) {
  const std::optional<double> value = nearest_float(number, out.type());
  const bool is_integer = number.find_first_of(".eE") == std::string_view::npos;
  if (!value || (is_integer && !integer_survives_as_float(number, out.type()))) return false;
  if (out.type() == Float64) out.append_value(*value);
  if (out.type() == Float32) out.append_value(static_cast<float>(*value));
  if (out.type() == Float16) out.append_value(Half::from(*value));
  return true;
}

}  // namespace

bool integer_survives_as_float(std::string_view digits, const DataType& type) {
  if (digits.starts_with('-') || digits.starts_with('+')) digits.remove_prefix(1);
  if (digits.size() <= 2 * type.width() - 1) return true;  // 15, 7 or 3 digits always do.
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size() - 1));
  const std::optional<double> value = nearest_float(digits, type);
  if (!value) return false;
  if (fmt::format("{:.0f}", *value) == digits) return true;
  // Some programs write a large float as its first digits, and then zeros.
  std::string shortest =
      type == Float64 ? fmt::format("{}", *value) : fmt::format("{}", static_cast<float>(*value));
  shortest.resize(std::min(shortest.find('e'), shortest.size()));
  std::erase(shortest, '.');
  shortest.resize(std::max(shortest.size(), digits.size()), '0');
  return shortest == digits;
}

bool append_exact_number(ColumnBuilder& out, std::string_view number) {
  const DataType& type = out.type();
  if (type.is_float()) return append_nearest_float(out, number);
  const std::optional<std::string> digits = scaled_digits(number, type.scale());
  if (!digits) return false;
  if (type.is_decimal() &&
      std::ssize(*digits) - (digits->starts_with('-') ? 1 : 0) > type.precision()) {
    return false;
  }
  return dispatch_integer(type.storage(), [&]<typename T>(T value) {
    const bool fits = parse_whole_text(*digits, value);
    if (fits) out.append_value(value);
    return fits;
  });
}

}  // namespace frazil
