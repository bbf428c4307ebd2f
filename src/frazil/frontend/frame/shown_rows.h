// Rows as text, for the messages of failed checks and validations.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

// A message lists at most this many.
inline constexpr size_t kShownRows = 5;

// As `id=3, name="x"`.
std::string show_row(std::span<const std::string> names, std::span<const Column> columns,
                     size_t row);
// The first few of `rows`, each on a line of its own.
std::string show_rows(std::span<const std::string> names, std::span<const Column> columns,
                      const Indices& rows);

}  // namespace frazil
