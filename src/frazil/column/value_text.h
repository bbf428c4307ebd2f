// Values as text, as a cast to String writes them. This adds the types that have a time unit to the
// writers of numbers, dates and times. Each function appends to `out`, so that a loop can reuse one
// string.
#pragma once

#include <string>

#include "frazil/column/data_type.h"
#include "frazil/text/number_text.h"
#include "frazil/time/iso_text.h"

namespace frazil {

// The decimals of a second that the unit has: 3, 6 or 9.
int fraction_digits(TimeUnit unit);

// "2024-02-29 13:05:09", and then `digits` decimals, on a clock that is `offset` seconds ahead.
void append_datetime(std::string& out, int64_t value, TimeUnit unit, int digits,
                     int32_t offset = 0);
// "1d 2h 3s 500ms".
void append_duration(std::string& out, int64_t value, TimeUnit unit);

}  // namespace frazil
