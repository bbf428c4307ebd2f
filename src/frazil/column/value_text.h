// Numbers, decimals and temporals as text, as a cast to String writes them. Each function appends
// to `out`, so that a loop can reuse one string.
#pragma once

#include <string>

#include "frazil/base/export.h"
#include "frazil/base/numbers.h"
#include "frazil/column/data_type.h"

namespace frazil {

FRAZIL_EXPORT void append_integer(std::string& out, int64_t value);
FRAZIL_EXPORT void append_integer(std::string& out, uint64_t value);
FRAZIL_EXPORT void append_integer(std::string& out, int128_t value);
FRAZIL_EXPORT void append_integer(std::string& out, uint128_t value);

// The shortest text that reads back as the same value: "1.0", "1e+16", "NaN", "-inf".
void append_float(std::string& out, double value);
void append_float(std::string& out, float value);

// `value` divided by 10^scale, with exactly `scale` decimals.
FRAZIL_EXPORT void append_decimal(std::string& out, int128_t value, int scale);

// "2024-02-29". A year outside 0 to 9999 has a sign.
void append_date(std::string& out, int64_t days);

// As few decimals of a second as are exact, out of 0, 3, 6 and 9.
inline constexpr int kShortestFraction = -1;
// 3, 6 or 9.
int fraction_digits(TimeUnit unit);

// "13:05:09", and then `digits` decimals.
void append_time(std::string& out, int64_t nanoseconds, int digits);
// "2024-02-29 13:05:09", and then `digits` decimals, on a clock that is `offset` seconds ahead.
void append_datetime(std::string& out, int64_t value, TimeUnit unit, int digits,
                     int32_t offset = 0);
// "+05:30".
void append_utc_offset(std::string& out, int32_t seconds);
// "1d 2h 3s 500ms".
void append_duration(std::string& out, int64_t value, TimeUnit unit);

}  // namespace frazil
