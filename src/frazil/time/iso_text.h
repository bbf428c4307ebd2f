// Dates, times and UTC offsets as ISO 8601 text.
#pragma once

#include <cstdint>
#include <string>

namespace frazil {

// "2024-02-29". A year outside 0 to 9999 has a sign. As in text/number_text.h, write_date() may
// overwrite kMaxNumberBytes, and returns the end of the text.
char* write_date(char* out, int64_t days);
void append_date(std::string& out, int64_t days);

// As few decimals of a second as are exact, out of 0, 3, 6 and 9.
inline constexpr int kShortestFraction = -1;

// "13:05:09", and then `digits` decimals.
void append_time(std::string& out, int64_t nanoseconds, int digits);

// "+05:30".
void append_utc_offset(std::string& out, int32_t seconds);

}  // namespace frazil
