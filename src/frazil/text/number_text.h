// Numbers as text, for casts, file writers and printing.
//
// The `write_` functions are for inner loops: they write straight into a buffer, may overwrite
// kMaxNumberBytes of it, and return the end of the text. The `append_` functions give the same
// text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "frazil/base/export.h"
#include "frazil/base/numbers.h"

namespace frazil {

inline constexpr size_t kMaxNumberBytes = 40;

char* write_integer(char* out, int64_t value);
FRAZIL_EXPORT void append_integer(std::string& out, int64_t value);
FRAZIL_EXPORT void append_integer(std::string& out, uint64_t value);
FRAZIL_EXPORT void append_integer(std::string& out, int128_t value);
FRAZIL_EXPORT void append_integer(std::string& out, uint128_t value);

// The shortest text that reads back as the same value: "1.0", "1e+16", "NaN", "-inf".
char* write_float(char* out, double value);
void append_float(std::string& out, double value);
void append_float(std::string& out, float value);

// `value` divided by 10^scale, with exactly `scale` decimals.
FRAZIL_EXPORT void append_decimal(std::string& out, int128_t value, int scale);

namespace detail {
void append_any_padded(std::string& out, uint64_t value, size_t width, char fill);
}  // namespace detail

// Pads on the left to `width` characters. Most fields of dates and times take the inline path.
inline void append_padded(std::string& out, uint64_t value, size_t width, char fill = '0') {
  if (width == 2 && value < 100) {
    out += value < 10 ? fill : static_cast<char>('0' + value / 10);
    out += static_cast<char>('0' + value % 10);
  } else {
    detail::append_any_padded(out, value, width, fill);
  }
}

}  // namespace frazil
