#include "frazil/io/parquet/plain_values.h"

#include <array>

#include "frazil/arrow/arrow_import.h"
#include "frazil/base/check.h"
#include "frazil/column/value_text.h"
#include "frazil/io/byte_reader.h"
#include "frazil/platform/cpu.h"
#include "frazil/text/utf8.h"
#include "frazil/time/calendar.h"

namespace frazil::parquet_io {
namespace {

std::shared_ptr<const Heaps> one_heap(const Buffer& bytes) {
  return std::make_shared<const Heaps>(1, bytes);
}

// By a string's size, capped just above the inline ones: which of the stored bytes its view keeps.
struct ViewMask {
  uint64_t head;
  uint64_t tail;
};
constexpr auto kViewMasks = [] {
  std::array<ViewMask, View::kInlineSize + 2> masks{};
  for (size_t size = 0; size <= View::kInlineSize; ++size) {
    masks[size] = {low_bits(32 + 8 * size), size > 4 ? low_bits(8 * (size - 4)) : 0};
  }
  masks.back() = {~uint64_t{0}, 0};
  return masks;
}();

// A stored string is its length in four bytes and then its text, which is how a view starts too.
Column decode_strings(const DataType& type, const Buffer& bytes, size_t count) {
  if (bytes.size() / sizeof(uint32_t) < count) throw EndOfBytes();
  Vector<View> views(count);
  const uint8_t* const data = bytes.data();
  const size_t end = bytes.size();
  size_t offset = 0;
  uint64_t any_long = 0;
  for (View& view : views) {
    const auto head = load<uint64_t>(data + offset);
    const size_t size = static_cast<uint32_t>(head);
    const ViewMask mask = kViewMasks[std::min(size, kViewMasks.size() - 1)];
    const uint64_t is_long = 0 - static_cast<uint64_t>(size > View::kInlineSize);
    const uint64_t place = (offset + sizeof(uint32_t)) << 32;
    store(&view, head & mask.head);
    store(&view.heap, (load<uint64_t>(data + offset + 8) & mask.tail) | (place & is_long));
    any_long |= is_long;
    offset += sizeof(uint32_t) + size;
    if (offset > end) throw EndOfBytes();
  }
  // The lengths of strings under 128 bytes pass as ASCII too, so one look settles most pages.
  if (type == String && !is_ascii({bytes.as<char>(), offset})) {
    for (const View& view : views) {
      if (!is_valid_utf8(view.text(&bytes))) fail<ComputeError>("a string is not valid UTF-8");
    }
  }
  return Column::of_views(type, views.release(), any_long != 0 ? one_heap(bytes) : nullptr);
}

Column decode_fixed_binary(const Buffer& bytes, size_t width, size_t count) {
  Vector<View> views(count);
  for (size_t i = 0; i < count; ++i) {
    views[i] = View::of({bytes.as<char>() + i * width, width}, 0, static_cast<uint32_t>(i * width));
  }
  return Column::of_views(Binary, views.release(),
                          width > View::kInlineSize ? one_heap(bytes) : nullptr);
}

// Big-endian two's complement. Bytes beyond the last sixteen only repeat the sign.
Buffer decode_big_endian(const Buffer& bytes, size_t width, size_t count) {
  const size_t used = std::min(width, sizeof(int128_t));
  Vector<int128_t> values(count);
  for (size_t i = 0; i < count; ++i) {
    const uint8_t* value = bytes.data() + i * width + (width - used);
    const uint128_t swapped = uint128_t{__builtin_bswap64(load<uint64_t>(value))} << 64 |
                              __builtin_bswap64(load<uint64_t>(value + 8));
    values[i] = static_cast<int128_t>(swapped) >> (8 * (sizeof(int128_t) - used));
  }
  return values.release();
}

// Likewise, where each value has a length of its own.
Column decode_varying_decimals(const DataType& type, const Buffer& bytes, size_t count) {
  const Column stored = decode_strings(Binary, bytes, count);
  Vector<int128_t> values(count);
  for (size_t i = 0; i < count; ++i) {
    const std::string_view digits = stored.string_at(i);
    if (digits.empty() || digits.size() > sizeof(int128_t)) {
      fail<ComputeError>("a decimal has {} bytes", digits.size());
    }
    uint128_t value = (digits[0] & 0x80) != 0 ? ~uint128_t{0} : 0;
    for (const char digit : digits) value = value << 8 | static_cast<uint8_t>(digit);
    values[i] = static_cast<int128_t>(value);
  }
  return Column::of_values(type, values.release());
}

template <typename From, typename To>
Buffer convert(const Buffer& bytes, size_t count) {
  Vector<To> values(count);
  vectorized([from = bytes.data(), to = values.data(), count] {
    for (size_t i = 0; i < count; ++i) to[i] = static_cast<To>(load<From>(from + i * sizeof(From)));
  });
  return values.release();
}

template <typename From>
Buffer scale_time(const FlatColumn& column, const Buffer& bytes, size_t count) {
  Buffer values = convert<From, int64_t>(bytes, count);
  for (int64_t& value : std::span(values.as<int64_t>(), count)) {
    if (__builtin_mul_overflow(value, column.unit_factor, &value)) {
      fail<ComputeError>("a value is out of range for {}", column.type.to_string());
    }
  }
  return values;
}

Buffer align_in_place(const Buffer& bytes, size_t width, size_t count) {
  const size_t gap = (0 - reinterpret_cast<uintptr_t>(bytes.data())) % width;
  if (gap > 0) std::memmove(bytes.data() + gap, bytes.data(), count * width);
  return bytes.slice(gap, count * width);
}

// An INT96 timestamp is nanoseconds within a day, and then a Julian day number.
int64_t int96_ticks(const void* bytes, const DataType& type, bool may_truncate) {
  constexpr int64_t kJulianDayOfEpoch = 2'440'588;
  const int64_t days =
      load<int32_t>(static_cast<const char*>(bytes) + sizeof(int64_t)) - kJulianDayOfEpoch;
  const auto nanoseconds = load<int64_t>(bytes);  // Negative, from some writers, before 1970.
  const int64_t per_second = units_per_second(type.time_unit());
  const int64_t step = kNanosecondsPerSecond / per_second;
  const int64_t rest = nanoseconds % step;
  const int128_t ticks =
      int128_t{days} * kSecondsPerDay * per_second + nanoseconds / step - (rest < 0 ? 1 : 0);
  if (ticks < INT64_MIN || ticks > INT64_MAX) {
    std::string day;
    append_date(day, days);
    fail<Int96OutOfRange>(
        "an INT96 timestamp on {} is out of range for {}; pass a `schema` in which it is "
        "Datetime('us')",
        day, type.to_string());
  }
  if (rest != 0 && !may_truncate) {
    fail<ComputeError>(
        "an INT96 timestamp is finer than {}; pass a `schema` with the unit to read it in",
        type.to_string());
  }
  return static_cast<int64_t>(ticks);
}

Buffer decode_numbers(const FlatColumn& column, const Buffer& bytes, size_t count) {
  const size_t width = column.type.width();
  const bool is_int32 = column.physical == PhysicalType::Int32;
  if (column.physical == PhysicalType::Int96) {
    Vector<int64_t> ticks(count);
    for (size_t i = 0; i < count; ++i)
      ticks[i] = int96_ticks(bytes.data() + i * column.width, column.type, column.may_truncate);
    return ticks.release();
  }
  if (column.unit_factor != 1) {
    return is_int32 ? scale_time<int32_t>(column, bytes, count)
                    : scale_time<int64_t>(column, bytes, count);
  }
  if (column.type.is_decimal()) {
    if (column.physical == PhysicalType::FixedBytes) {
      return decode_big_endian(bytes, column.width, count);
    }
    return is_int32 ? convert<int32_t, int128_t>(bytes, count)
                    : convert<int64_t, int128_t>(bytes, count);
  }
  if (width == column.width) return align_in_place(bytes, width, count);
  return width == 1 ? convert<uint32_t, uint8_t>(bytes, count)
                    : convert<uint32_t, uint16_t>(bytes, count);
}

}  // namespace

bool can_decode_plain(const FlatColumn& column) {
  const DataType& type = column.type;
  switch (column.physical) {
    case PhysicalType::Boolean: return type == Boolean;
    case PhysicalType::Int32:
      return (type.is_integer() && type.width() <= 4) || type.is_decimal() || type == Date ||
             column.unit_factor != 1;
    case PhysicalType::Int64:
      return ((type.is_integer() || type.is_temporal()) && type.width() == 8) || type.is_decimal();
    case PhysicalType::Int96: return type.id() == TypeId::Datetime;
    case PhysicalType::Float: return type == Float32;
    case PhysicalType::Double: return type == Float64;
    case PhysicalType::Bytes:
      return type.storage() == Storage::View || type.has_categories() || type.is_decimal();
    case PhysicalType::FixedBytes:
      return column.width > 0 && (type == Binary || type.is_decimal() ||
                                  (type.is_numeric() && type.width() == column.width));
    default: return false;
  }
}

Column decode_plain(const FlatColumn& column, const Buffer& bytes, size_t count) {
  const DataType& type = column.type;
  if (type.has_categories()) return encode_labels(decode_strings(String, bytes, count), type);
  if (column.physical == PhysicalType::Bytes) {
    return type.is_decimal() ? decode_varying_decimals(type, bytes, count)
                             : decode_strings(type, bytes, count);
  }
  if (bytes.size() < (type == Boolean ? divide_up(count, 8) : count * column.width)) {
    throw EndOfBytes();
  }
  if (type == Boolean) return Column::of_bits(count, Bitmap(bytes));
  if (type == Binary) return decode_fixed_binary(bytes, column.width, count);
  return Column::of_values(type, decode_numbers(column, bytes, count));
}

}  // namespace frazil::parquet_io
