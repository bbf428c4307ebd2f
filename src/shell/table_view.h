// Rows as a table that fits a terminal: a line for each row, and as many columns as there is room
// for.
#pragma once

#include "frazil/api/data_frame.h"

namespace frazil::shell {

struct TableView {
  DataFrame first_rows;
  std::optional<DataFrame> last_rows = {};  // Shown after a gap.
  std::string row_count;                    // For the footer, such as "about 5,000 rows".
  std::vector<std::string> unread_columns = {};
  std::string origin = {};  // What the footer says of the files.
};

std::string draw_table(const TableView& view, size_t width, bool in_color);
// All columns, in as many tables as they need. Each starts with the first column.
std::string draw_in_parts(const DataFrame& rows, size_t width, bool in_color);

// No more of the first columns than this can be shown.
size_t most_columns_within(const Schema& schema, size_t width);

// "1,200 rows"
std::string counted(size_t count, std::string_view noun);

}  // namespace frazil::shell
