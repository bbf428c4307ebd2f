// Between columns and C++ values: numbers, bool, strings, DecimalValue, the values of std::chrono,
// and optionals of these.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "frazil/base/error.h"
#include "frazil/column/builder.h"
#include "frazil/column/scalar.h"

namespace frazil::cpp_values {

template <typename T>
struct Plain {
  using Type = T;
};
template <typename T>
struct Plain<std::optional<T>> {
  using Type = T;
};

template <typename T>
inline constexpr bool kIsCalendarDate = std::is_same_v<T, std::chrono::year_month_day>;

template <typename T>
DataType dtype_of() {
  if constexpr (std::is_convertible_v<T, std::string_view>) {
    return String;
  } else if constexpr (kIsCalendarDate<T>) {
    return Date;
  } else if constexpr (ChronoValue<T>) {
    return TimeValue<T>::dtype();
  } else if constexpr (std::is_same_v<T, DecimalValue>) {
    return Decimal(kMaxDecimalPrecision, 0);
  } else {
    return type_of<T>();
  }
}

// The type that a column of `stored` is cast to, strictly, before load() reads it as T.
template <typename T>
DataType dtype_to_load(const DataType& stored) {
  if constexpr (kIsCalendarDate<T>) {
    return dtype_to_load<std::chrono::local_days>(stored);
  } else if constexpr (ChronoValue<T> || std::is_same_v<T, DecimalValue>) {
    if constexpr (ChronoValue<T>) {
      if (TimeValue<T>::reads(stored)) return stored;
    } else if (stored.is_decimal()) {
      return stored;
    } else if (stored.is_integer()) {
      return dtype_of<T>();
    }
    if (stored.is_null()) return dtype_of<T>();
    throw SchemaError("cannot read " + stored.to_string() + " as the C++ type for " +
                      dtype_of<T>().to_string() + "; cast it first");
  } else {
    return std::is_convertible_v<T, std::string_view> && stored == Binary ? stored : dtype_of<T>();
  }
}

// A row of a flat column. It must not be null, unless T is an optional.
template <typename T>
T load(const Column& column, size_t row) {
  using Value = typename Plain<T>::Type;
  if constexpr (!std::is_same_v<T, Value>) {
    return column.is_valid(row) ? T(load<Value>(column, row)) : std::nullopt;
  } else if constexpr (std::is_same_v<T, bool>) {
    return column.bits()[row];
  } else if constexpr (Number<T>) {
    return column.values<T>()[row];
  } else if constexpr (std::is_same_v<T, DecimalValue>) {
    return {column.values<int128_t>()[row], column.type().scale()};
  } else if constexpr (kIsCalendarDate<T>) {
    const auto day = load<std::chrono::local_days>(column, row);
    if (std::chrono::local_days(T(day)) == day) return T(day);
    throw ComputeError("a date is past the years of year_month_day; read it as sys_days");
  } else if constexpr (ChronoValue<T>) {
    using Span = typename TimeValue<T>::Span;
    const int64_t stored = column.type().id() == TypeId::Date ? column.values<int32_t>()[row]
                                                              : column.values<int64_t>()[row];
    const int64_t count =
        rescale_ticks(stored, nanoseconds_in_tick(column.type()), TimeValue<Span>::kNanoseconds);
    if (std::in_range<typename Span::rep>(count)) return T(Span(count));
    throw ComputeError("a time is out of the range of the C++ type that it is read as");
  } else {
    return T(column.string_at(row));
  }
}

template <typename T>
void append(ColumnBuilder& column, const T& value) {
  if constexpr (!std::is_same_v<T, typename Plain<T>::Type>) {
    value ? append(column, *value) : column.append_nulls();
  } else if constexpr (std::is_same_v<T, bool>) {
    column.append_bool(value);
  } else if constexpr (Number<T>) {
    column.append_value(value);
  } else if constexpr (std::is_same_v<T, DecimalValue>) {
    column.append_value(value.with_scale(column.type().scale()).units);
  } else if constexpr (kIsCalendarDate<T>) {
    if (!value.ok()) throw ArgumentError("the date does not exist");
    append(column, std::chrono::sys_days(value));
  } else if constexpr (ChronoValue<T>) {
    const int64_t ticks = ticks_of(value, column.type());
    column.type().id() == TypeId::Date ? column.append_value(static_cast<int32_t>(ticks))
                                       : column.append_value(ticks);
  } else {
    column.append_string(value);
  }
}

// Decimals get the largest scale among them.
template <typename T>
Column column_of(const std::vector<T>& values) {
  using Value = typename Plain<T>::Type;
  DataType type = dtype_of<Value>();
  if constexpr (std::is_same_v<Value, DecimalValue>) {
    int scale = 0;
    for (const T& value : values)
      scale = std::max(scale, std::optional<Value>(value).value_or(Value()).scale);
    type = Decimal(kMaxDecimalPrecision, scale);
  }
  ColumnBuilder column(type, values.size());
  for (const T& value : values) append(column, value);
  return column.finish();
}

}  // namespace frazil::cpp_values
