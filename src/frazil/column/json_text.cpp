#include "frazil/column/json_text.h"

#include <charconv>
#include <limits>

#include "frazil/base/check.h"
#include "frazil/column/value_text.h"
#include "frazil/text/json_parser.h"

namespace frazil::json {
namespace {

using Kind = Value::Kind;

size_t significant_digits(std::string_view number) {
  number = number.substr(0, number.find_first_of("eE"));
  const size_t first = number.find_first_of("123456789");
  if (first == std::string_view::npos) return 0;
  number = number.substr(first, number.find_last_of("123456789") + 1 - first);
  return number.size() - (number.find('.') == std::string_view::npos ? 0 : 1);
}

void append_json(std::string& out, const Value& value, bool is_spaced) {
  if (value.kind == Kind::String) {
    append_json_string(out, value.text);
  } else if (double number = 0;
             value.kind == Kind::Float &&
             significant_digits(value.text) <= std::numeric_limits<double>::digits10 &&
             std::from_chars(value.text.begin(), value.text.end(), number).ec == std::errc()) {
    // It is spelled as a float is, unless that could change a digit.
    append_float(out, number);
    if (is_spaced && out.ends_with(".0")) out.resize(out.size() - 2);
  } else if (value.kind < Kind::Array) {
    out += value.text;
  } else {
    const bool is_object = value.kind == Kind::Object;
    out += is_object ? '{' : '[';
    size_t count = 0;
    for (const Value* item = value.first(); item != value.next(); item = item->next(), ++count) {
      if (count > 0) out += is_object && count % 2 == 1 ? ':' : ',';
      if (count > 0 && is_spaced) out += ' ';
      append_json(out, *item, is_spaced);
    }
    out += is_object ? '}' : ']';
  }
}

}  // namespace

std::string text_of(const Value& value, bool is_spaced) {
  if (value.kind == Kind::String) return std::string(value.text);
  std::string text;
  append_json(text, value, is_spaced);
  return text;
}

void append_json_string(std::string& out, std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  out += '"';
  size_t copied = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char byte = text[i];
    if (static_cast<uint8_t>(byte) >= ' ' && byte != '"' && byte != '\\') continue;
    out.append(text.substr(copied, i - copied)) += '\\';
    copied = i + 1;
    const size_t known = kEscaped.find(byte);
    out += known < kLetters.size() ? std::string(1, kLetters[known])
                                   : fmt::format("u{:04x}", int{byte});
  }
  out.append(text.substr(copied)) += '"';
}

void append_json_duration(std::string& out, int64_t ticks, TimeUnit unit) {
  if (ticks == 0) {
    out += "P0D";
    return;
  }
  out += ticks < 0 ? "-PT" : "PT";
  append_decimal(out, ticks < 0 ? -int128_t{ticks} : ticks, fraction_digits(unit));
  out.resize(out.find_last_not_of('0') + 1);
  if (out.ends_with('.')) out.pop_back();
  out += 'S';
}

std::optional<int64_t> parse_json_duration(std::string_view text, TimeUnit unit) {
  if (text == "P0D") return 0;
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  if (text.size() < 4 || !text.starts_with("PT") || !text.ends_with('S')) return std::nullopt;
  text = text.substr(2, text.size() - 3);
  const size_t point = std::min(text.find('.'), text.size());
  std::string decimals(text.substr(std::min(point + 1, text.size())));
  if (decimals.find_first_not_of('0', fraction_digits(unit)) != std::string::npos)
    return std::nullopt;
  decimals.resize(fraction_digits(unit), '0');
  const std::string digits =
      fmt::format("{}{}{}", is_negative ? "-" : "", text.substr(0, point), decimals);
  int64_t ticks = 0;
  const char* const last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, ticks);
  return end == last && error == std::errc() ? std::optional(ticks) : std::nullopt;
}

}  // namespace frazil::json
