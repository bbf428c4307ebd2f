// Lays out cells of text as a table of limited width, wrapping where it must.
#pragma once

#include <string>
#include <vector>

#include "frazil/display/print_options.h"
#include "frazil/display/terminal_text.h"

namespace frazil {

struct GridColumn {
  std::vector<std::string> cells;  // A cell may hold several lines.
  Alignment alignment = Alignment::Left;
  size_t least_width = 0;
};

struct Grid {
  std::vector<GridColumn> columns;
  size_t rows = 0;
  bool has_header = false;  // Whether the first row is one.
};

// Throws ArgumentError if there is no such style.
void check_grid_style(std::string_view style);

// Without a line break at the end.
std::string draw_grid(const Grid& grid, const PrintOptions& options);

// The first `count` characters, and then `ellipsis` if there are more.
std::string truncate_text(std::string text, size_t count, std::string_view ellipsis);

}  // namespace frazil
