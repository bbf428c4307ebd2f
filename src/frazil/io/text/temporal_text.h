// From a parsed date or time in a file to the value that a column stores.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "frazil/column/data_type.h"
#include "frazil/time/date_parser.h"

namespace frazil {

// The stored value of a Date, Time or Datetime; none if the text is not one. A datetime without an
// offset is in UTC, and decimals beyond its unit are dropped.
std::optional<int64_t> temporal_value(const TemporalText& text, const DataType& type,
                                      DateOrder order);
bool is_finer_than(const TemporalText& text, const DataType& type);

// Advice for a text that failed as a date only for its order; empty for any other.
std::string date_order_cure(std::string_view text);

}  // namespace frazil
