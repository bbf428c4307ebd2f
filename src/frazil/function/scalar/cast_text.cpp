// Casts to and from String.
#include <charconv>
#include <cmath>

#include "frazil/column/categories.h"
#include "frazil/column/format_value.h"
#include "frazil/column/gather.h"
#include "frazil/column/value_text.h"
#include "frazil/function/scalar/conversion.h"
#include "frazil/function/scalar/decimal_math.h"
#include "frazil/function/scalar/text_kernel.h"
#include "frazil/function/scalar/zone_clock.h"
#include "frazil/text/utf8.h"

namespace frazil {
namespace {

// `append(out, value)` writes one value.
template <typename T, typename Append>
Column write_values(const Column& column, Append append) {
  return write_strings({&column, 1}, String, [&](size_t row, std::string& out) {
    append(out, column.values<T>()[row]);
    return true;
  });
}

Column integers_to_text(const Column& column) {
  Vector<View> views(column.size());
  HeapWriter heaps;
  std::array<char, kMaxNumberBytes> digits;
  for (size_t row = 0; row < views.size(); ++row) {
    const std::string_view text(digits.data(),
                                write_integer(digits.data(), column.values<int64_t>()[row]));
    views[row] = text.size() <= View::kInlineSize ? short_view(text) : heaps.add(text);
  }
  return Column::of_views(String, views.release(), heaps.finish(), column.validity());
}

Column numbers_to_text(const Column& column) {
  return dispatch_number(column.type().storage(), [&]<typename T>(T) {
    return write_values<T>(column, [](std::string& out, T value) {
      if constexpr (std::is_floating_point_v<T>) {
        append_float(out, value);
      } else {
        append_integer(out, static_cast<std::conditional_t<(sizeof(T) < 8), int64_t, T>>(value));
      }
    });
  });
}

Column datetimes_to_text(const Column& column) {
  const TimeUnit unit = column.type().time_unit();
  const bool has_zone = !column.type().time_zone().empty();
  ZoneClock clock(column.type());
  return write_values<int64_t>(column, [&](std::string& out, int64_t ticks) {
    const int32_t offset = has_zone ? clock.offset_at(ticks) : 0;
    append_datetime(out, ticks, unit, fraction_digits(unit), offset);
    if (has_zone) append_utc_offset(out, offset);
  });
}

Column others_to_text(const Column& column) {
  const DataType& type = column.type();
  switch (type.id()) {
    case TypeId::Decimal:
      return write_values<int128_t>(column, [&](std::string& out, int128_t value) {
        append_decimal(out, value, type.scale());
      });
    case TypeId::Date: return write_values<int32_t>(column, append_date);
    case TypeId::Time:
      return write_values<int64_t>(column, [](std::string& out, int64_t nanoseconds) {
        append_time(out, nanoseconds, kShortestFraction);
      });
    case TypeId::Datetime: return datetimes_to_text(column);
    case TypeId::Boolean:
      return flatten(choose(column.bits(), Column::constant(Scalar("true").column(), column.size()),
                            Column::constant(Scalar("false").column(), column.size())))
          .keep_valid(column.validity());
    default:
      return write_strings({&column, 1}, String, [&](size_t row, std::string& out) {
        out = format_value(column, row);
        return true;
      });
  }
}

Column bytes_to_text(const Column& column) {
  return column.relabel(String).keep_valid(Bitmap::from_test(
      column.size(), [&](size_t row) { return is_valid_utf8(column.string_at(row)); }));
}

bool is_digit(char character) { return character >= '0' && character <= '9'; }

// from_chars takes a minus sign only.
std::string_view without_plus(std::string_view text) {
  return text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
}

template <typename T>
bool parse_number(std::string_view text, T& out) {
  text = without_plus(text);
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, out);
  if constexpr (std::is_floating_point_v<T>) {
    if (stop != end || text.ends_with(')')) return false;
    if (error != std::errc::result_out_of_range) return error == std::errc();
    // It is beyond one end of the range, so the place of its first digit says which.
    const std::string_view digits = text.substr(0, text.find_first_of("eE"));
    double place = 0;
    if (digits.size() < text.size()) parse_number(text.substr(digits.size() + 1), place);
    place += static_cast<double>(std::min(digits.find('.'), digits.size())) -
             static_cast<double>(digits.find_first_of("123456789"));
    const bool is_tiny = place < 0;
    out = std::copysign(is_tiny ? 0 : std::numeric_limits<T>::infinity(), text[0] == '-' ? -1 : 1);
    return true;
  } else {
    return stop == end && error == std::errc();
  }
}

// Digits beyond the scale round to nearest, with ties to even.
bool parse_decimal(std::string_view text, const DataType& type, int128_t& out) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  int32_t exponent = 0;
  if (const size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    if (!parse_number(text.substr(mark + 1), exponent)) return false;
    text = text.substr(0, mark);
  }
  const size_t point = std::min(text.find('.'), text.size());
  if (text.empty() || text == ".") return false;
  int64_t wanted = static_cast<int64_t>(point) + exponent + type.scale();
  bool reaches_half = false;
  bool has_rest = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (i == point) continue;
    if (!is_digit(text[i])) return false;
    const int digit = text[i] - '0';
    if (wanted > 0) {
      if (!fits_precision(out, type.precision() - 1)) return false;
      out = out * 10 + digit;
    } else {
      reaches_half |= wanted == 0 && digit >= 5;
      has_rest |= digit != (wanted == 0 ? 5 : 0);
    }
    --wanted;
  }
  if (reaches_half && (has_rest || out % 2 != 0)) ++out;
  if (wanted > 0 && out != 0) {
    if (wanted > type.precision() ||
        !fits_precision(out, type.precision() - static_cast<int>(wanted)))
      return false;
    out *= kPowersOfTen[wanted];
  }
  if (negative) out = -out;
  return fits_precision(out, type.precision());
}

Conversion parsing(const DataType& to) {
  const auto run = [to](const Column& column) {
    if (to.is_decimal()) {
      return map_or_null<int128_t>({&column, 1}, to, [&](size_t row, int128_t& out) {
        return parse_decimal(column.string_at(row), to, out);
      });
    }
    return dispatch_number(to.storage(), [&]<typename T>(T) {
      return map_or_null<T>({&column, 1}, to, [&](size_t row, T& out) {
        return parse_number(column.string_at(row), out);
      });
    });
  };
  return {run, true};
}

}  // namespace

std::optional<Conversion> conversion_to_text(const DataType& from) {
  if (from == Binary) return Conversion{bytes_to_text, true};
  if (from == Float16) return number_conversion(from, Float32).then({numbers_to_text});
  if (from == Int64) return Conversion{integers_to_text};
  if (from.is_integer() && from.width() < 8)
    return number_conversion(from, Int64).then({integers_to_text});
  if (from.is_integer() || from.is_float()) return Conversion{numbers_to_text};
  if (from.has_categories()) {
    return Conversion{[](const Column& codes) { return flatten(decode_categories(codes)); }};
  }
  if (from.id() == TypeId::Duration || (from.is_nested() && from.id() != TypeId::Struct)) {
    return std::nullopt;
  }
  return Conversion{others_to_text};
}

std::optional<Conversion> conversion_from_text(const DataType& to) {
  if (to == Binary) return relabelling(to);
  if (to == Float16) return parsing(Float64).then(number_conversion(Float64, to));
  if (to.is_numeric() || to.id() == TypeId::Duration) return parsing(to);
  return std::nullopt;
}

}  // namespace frazil
