#include "frazil/frontend/frame/shown_rows.h"

#include "frazil/column/format_value.h"

namespace frazil {

std::string show_row(std::span<const std::string> names, std::span<const Column> columns,
                     size_t row) {
  std::string text;
  for (size_t i = 0; i < names.size(); ++i)
    text +=
        (i > 0 ? ", " : "") + names[i] + "=" + format_value(columns[i], row, {.full_floats = true});
  return text;
}

std::string show_rows(std::span<const std::string> names, std::span<const Column> columns,
                      const Indices& rows) {
  std::string text;
  for (size_t i = 0; i < std::min(rows.size(), kShownRows); ++i)
    text += "\n  " + show_row(names, columns, rows[i]);
  return text;
}

}  // namespace frazil
