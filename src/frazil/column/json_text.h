// Values as JSON text.
#pragma once

#include <optional>
#include <string>

#include "frazil/column/data_type.h"

namespace frazil::json {

struct Value;

// A string without its quotes, and anything else as JSON: if `is_spaced`, with a space after each
// comma and colon.
std::string text_of(const Value& value, bool is_spaced);

FRAZIL_EXPORT void append_json_string(std::string& out, std::string_view text);

// ISO 8601, with seconds as the only unit: "PT90.5S", "-PT1S", "P0D".
void append_json_duration(std::string& out, int64_t ticks, TimeUnit unit);
std::optional<int64_t> parse_json_duration(std::string_view text, TimeUnit unit);

}  // namespace frazil::json
