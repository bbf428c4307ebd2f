// One value as text, for tables, plans and messages.
#pragma once

#include <optional>
#include <string>

#include "frazil/base/export.h"
#include "frazil/column/column.h"

namespace frazil {

struct ValueFormat {
  std::optional<size_t> float_precision = {};
  bool full_floats = false;  // Every digit, and never an exponent.
  std::string thousands_separator = {};
  char decimal_separator = '.';
  bool trim_decimal_zeros = false;
  size_t list_items = 3;  // A longer list shows only its first items and its last.
  std::string ellipsis = "…";
};

// As a list's item is shown, so with quotes around a string. Takes a column of any form.
FRAZIL_EXPORT std::string format_value(const Column& column, size_t row,
                                       const ValueFormat& format = {});

}  // namespace frazil
