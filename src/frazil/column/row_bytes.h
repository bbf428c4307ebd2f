// Values as byte strings, so that code for strings can compare, hash and sort values of any type.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

enum class RowBytes : uint8_t {
  Exact,    // Equal for identical values only: 0.0 and -0.0 differ.
  Key,      // Equal for equal keys: the zeros are one key, and so are all NaNs.
  Ordered,  // As Key, and the bytes sort as the values do, with nested nulls first.
};

// A flat Binary column with the encoding of each row, null where the row is null.
Column encode_rows(const Column& column, RowBytes purpose);

// Same type, same size and the same Exact values.
bool identical(const Column& left, const Column& right);
// Agrees with identical(). Reads only the first rows.
size_t fingerprint(const Column& column);

// An unsigned integer that orders as `value` does. Floats get their order as keys, where NaN is the
// greatest.
template <typename T>
auto ordered_bits(T value) {
  if constexpr (std::is_same_v<T, Half>) {
    return ordered_bits(value.to_float());
  } else if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    constexpr Bits kSign = Bits{1} << (8 * sizeof(T) - 1);
    const T without_negative_zero = value + T{0};
    const auto bits = load<Bits>(&without_negative_zero);
    const Bits ordered = (bits & kSign) != 0 ? ~bits : bits | kSign;
    return value != value ? ~Bits{0} : ordered;
  } else {
    using Bits = std::make_unsigned_t<T>;
    constexpr Bits kSign = std::is_signed_v<T> ? Bits{1} << (8 * sizeof(T) - 1) : 0;
    return static_cast<Bits>(static_cast<Bits>(value) ^ kSign);
  }
}

}  // namespace frazil
