#include "frazil/column/format_value.h"

#include <array>
#include <charconv>
#include <cmath>

#include "frazil/column/dispatch.h"
#include "frazil/column/extension.h"
#include "frazil/column/objects.h"
#include "frazil/column/scalar.h"
#include "frazil/column/value_text.h"
#include "frazil/time/calendar.h"
#include "frazil/time/time_zone.h"

namespace frazil {
namespace {

// A float is shortened if its exact text is longer than this...
constexpr size_t kLongestExactFloat = 9;
// ...and then gets an exponent if it lies outside these.
constexpr double kLeastPlainFloat = 1e-6;
constexpr double kGreatestPlainFloat = 999'999;
// With a fixed number of decimals, a longer text than this gets an exponent.
constexpr size_t kLongestFixedFloat = 19;
constexpr size_t kMostDecimals = 64;

// `decimals` is none for the fewest digits that read back as the same value.
std::string digits_of(double value, std::chars_format style, std::optional<size_t> decimals = {}) {
  std::array<char, 330 + kMostDecimals> text{};
  char* const end = decimals ? std::to_chars(text.begin(), text.end(), value, style,
                                             static_cast<int>(std::min(*decimals, kMostDecimals)))
                                   .ptr
                             : std::to_chars(text.begin(), text.end(), value, style).ptr;
  return {text.begin(), end};
}

// "1.5e7", where to_chars writes "1.5e+07".
std::string scientific(double value, std::optional<size_t> decimals = {}) {
  const std::string text = digits_of(value, std::chars_format::scientific, decimals);
  const size_t exponent = text.find('e') + 1;
  return text.substr(0, exponent) + std::to_string(std::stoi(text.substr(exponent)));
}

std::string fixed(double value, std::optional<size_t> decimals = {}) {
  return digits_of(value, std::chars_format::fixed, decimals);
}

// Leaves the point.
std::string without_trailing_zeros(std::string text) {
  text.erase(text.find_last_not_of('0') + 1);
  return text;
}

std::string float_text(double value, const ValueFormat& format) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  if (format.float_precision) {
    const std::string text = fixed(value, format.float_precision);
    return text.size() > kLongestFixedFloat ? scientific(value, format.float_precision) : text;
  }
  std::string exact = fixed(value);
  if (format.full_floats) return exact;

  const double size = std::abs(value);
  const bool is_whole = value == std::floor(value);
  if (is_whole && size < kGreatestPlainFloat) return exact + ".0";
  if (exact.size() <= kLongestExactFloat) return is_whole ? scientific(value) : exact;
  if ((size < kLeastPlainFloat || size > kGreatestPlainFloat) &&
      format.thousands_separator.empty()) {
    return scientific(value, 4);
  }
  const std::string rounded = without_trailing_zeros(fixed(value, 6));
  return rounded.ends_with('.') ? rounded + '0' : rounded;
}

void add_separators(std::string& number, const ValueFormat& format) {
  const size_t start = number.starts_with('-') ? 1 : 0;
  size_t end = std::min(number.find_first_not_of("0123456789", start), number.size());
  if (end < number.size() && number[end] == '.') number[end] = format.decimal_separator;
  for (; end > start + 3; end -= 3) number.insert(end - 3, format.thousands_separator);
}

std::string number_text(const Column& flat, const ValueFormat& format) {
  const DataType& type = flat.type();
  std::string text;
  if (type.is_float()) {
    text = float_text(Scalar::at(flat, 0).as_double(), format);
  } else if (type.is_decimal()) {
    append_decimal(text, flat.values<int128_t>()[0], type.scale());
    if (format.trim_decimal_zeros && type.scale() > 0) text = without_trailing_zeros(text);
    if (text.ends_with('.')) text.pop_back();
  } else {
    dispatch_integer(type.storage(), [&]<typename T>(T) {
      using Wide = std::conditional_t<std::is_same_v<T, uint128_t>, uint128_t, int128_t>;
      append_integer(text, static_cast<Wide>(flat.values<T>()[0]));
    });
  }
  add_separators(text, format);
  return text;
}

std::string temporal_text(int64_t value, const DataType& type) {
  std::string text;
  if (type == Date) {
    append_date(text, value);
  } else if (type == Time) {
    append_time(text, value, kShortestFraction);
  } else if (type.id() == TypeId::Duration) {
    append_duration(text, value, type.time_unit());
  } else if (type.time_zone().empty()) {
    append_datetime(text, value, type.time_unit(), kShortestFraction);
  } else {
    const TimeZone zone = TimeZone::named(type.time_zone());
    const int64_t instant = floor_divide(value, units_per_second(type.time_unit()));
    append_datetime(text, value, type.time_unit(), kShortestFraction, zone.offset_at(instant));
    text += ' ' + zone.abbreviation_at(instant);
  }
  return text;
}

std::string bytes_text(std::string_view bytes) {
  std::string text = "b\"";
  for (const char byte : bytes) {
    const bool is_printable = byte > ' ' && byte <= '~';
    text += is_printable ? std::string(1, byte)
                         : fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
  return text + '"';
}

std::string list_text(const Column& items, const ValueFormat& format) {
  if (items.size() > 0 && format.list_items == 0) return '[' + format.ellipsis + ']';
  const bool is_cut = items.size() > format.list_items;
  const size_t leading = is_cut ? format.list_items - 1 : items.size();
  std::string text = "[";
  for (size_t i = 0; i < leading; ++i) {
    text += format_value(items, i, format) + (i + 1 < items.size() ? ", " : "");
  }
  if (is_cut) text += format.ellipsis + ' ' + format_value(items, items.size() - 1, format);
  return text + ']';
}

std::string map_text(const Column& entries, const ValueFormat& format) {
  std::string text = "{";
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i > 0) text += ", ";
    if (i == format.list_items) return text + format.ellipsis + '}';
    text += format_value(entries.fields()[0], i, format) + ": " +
            format_value(entries.fields()[1], i, format);
  }
  return text + '}';
}

std::string struct_text(const Column& flat, const ValueFormat& format) {
  std::string text = "{";
  for (size_t i = 0; i < flat.fields().size(); ++i) {
    text += (i > 0 ? "," : "") + format_value(flat.fields()[i], 0, format);
  }
  return text + '}';
}

}  // namespace

std::string format_value(const Column& column, size_t row, const ValueFormat& format) {
  if (!column.is_valid(row)) return "null";
  const Scalar value = Scalar::at(column, row);
  const Column& flat = value.column();
  if (is_object(value.type())) {
    const auto [pool, index] = object_at(flat, 0);
    return pool->text(index);
  }
  if (is_extension(value.type())) return format_value(storage_of(flat), 0, format);
  if (value.type().is_numeric()) return number_text(flat, format);
  if (value.type().is_temporal()) return temporal_text(value.as_int(), value.type());
  switch (value.type().id()) {
    case TypeId::Boolean: return value.as_bool() ? "true" : "false";
    case TypeId::Binary: return bytes_text(flat.string_at(0));
    case TypeId::List:
    case TypeId::Array: return list_text(flat.elements_at(0), format);
    case TypeId::Map: return map_text(flat.elements_at(0), format);
    case TypeId::Struct: return struct_text(flat, format);
    default: return '"' + value.as_string() + '"';
  }
}

}  // namespace frazil
