// How frames and series print. One setting for the process, which any thread may change.
#pragma once

#include "frazil/base/export.h"
#include "frazil/column/format_value.h"

namespace frazil {

enum class Alignment : uint8_t { Left, Center, Right };

struct PrintOptions {
  static constexpr size_t kNoLimit = SIZE_MAX;

  size_t rows = 10;
  size_t columns = 8;
  size_t width = 100;
  size_t string_length = 30;  // In characters, for any cell.
  // Python's Config.set_tbl_formatting lists the styles.
  std::string style = "UTF8_FULL_CONDENSED";
  bool rounded_corners = false;
  Alignment alignment = Alignment::Left;
  std::optional<Alignment> numeric_alignment = {};
  bool hide_names = false;
  bool hide_types = false;
  bool hide_type_separator = false;
  bool hide_shape = false;
  bool inline_types = false;
  bool shape_below = false;
  ValueFormat values = {};
};

FRAZIL_EXPORT PrintOptions print_options();
// Throws ArgumentError for an unknown style.
FRAZIL_EXPORT void set_print_options(PrintOptions options);

}  // namespace frazil
