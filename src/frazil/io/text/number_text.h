// Numbers and dates written straight into a buffer, for writers' inner loops. The spellings are
// those of column/value_text.h. Each returns the end, and may overwrite kMaxNumberBytes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace frazil {

inline constexpr size_t kMaxNumberBytes = 40;

char* write_integer(char* out, int64_t value);
char* write_float(char* out, double value);
char* write_date(char* out, int32_t days);

}  // namespace frazil
