// One value of any type, held as a one-row column so that there is no second way to store values.
#pragma once

#include <chrono>
#include <concepts>
#include <optional>
#include <string>

#include "frazil/base/export.h"
#include "frazil/column/column.h"
#include "frazil/column/decimal_value.h"
#include "frazil/column/time_values.h"

namespace frazil {

// The type of a column of C++ numbers.
template <typename T>
DataType type_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return Boolean;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Float32 : Float64;
  } else {
    const auto first = static_cast<T>(-1) < T{0} ? TypeId::Int8 : TypeId::UInt8;
    return DataType(static_cast<TypeId>(static_cast<int>(first) + __builtin_ctz(sizeof(T))));
  }
}

template <typename T>
concept Number = (std::is_arithmetic_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8) ||
                 std::is_same_v<T, int128_t> || std::is_same_v<T, uint128_t>;

class FRAZIL_EXPORT Scalar {
 public:
  // NOLINTBEGIN(*-explicit-constructor): values should read as themselves
  Scalar(std::nullopt_t = std::nullopt) : column_(Column::nulls(Null, 1)) {}
  Scalar(std::same_as<bool> auto value) : column_(Column::of_bits(1, Bitmap::filled(1, value))) {}
  template <Number T>
  Scalar(T value) : Scalar(type_of<T>(), value) {}
  Scalar(std::string_view text, const DataType& type = String);
  Scalar(const std::string& text) : Scalar(std::string_view(text)) {}
  Scalar(const char* text) : Scalar(std::string_view(text)) {}
  Scalar(std::chrono::year_month_day date);
  template <ChronoValue T>
  Scalar(const T& value)
      : Scalar(of_ticks(TimeValue<T>::dtype(), ticks_of(value, TimeValue<T>::dtype()))) {}
  Scalar(const DecimalValue& value);
  // NOLINTEND(*-explicit-constructor)

  // `value` is the type's storage.
  template <typename T>
  Scalar(DataType type, T value)
      : column_(Column::of_values(std::move(type), Buffer::copy_of(&value, sizeof(T)))) {}
  static Scalar null(const DataType& type) { return at(Column::nulls(type, 1), 0); }
  static Scalar at(const Column& column, size_t row);

  const DataType& type() const { return column_.type(); }
  bool is_null() const { return !column_.is_valid(0); }
  const Column& column() const { return column_; }  // Flat.

  // These throw InvalidOperationError for a null, or for a value that has no such reading.
  bool as_bool() const;
  int64_t as_int() const;         // Any integer storage, so also the days of a Date.
  double as_double() const;       // Any number, Decimal included.
  std::string as_string() const;  // String, Binary, or the label of a category.

  // Same type and same value, where null equals null and floats compare by their bits.
  bool operator==(const Scalar& other) const;

 private:
  static Scalar of_ticks(const DataType& type, int64_t ticks);

  struct OneRow {};
  Scalar(OneRow, Column column) : column_(std::move(column)) {}

  Column column_;
};

}  // namespace frazil
