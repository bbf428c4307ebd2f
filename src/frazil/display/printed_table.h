// Reads printed text back into cells: a table or a series as table_text.h writes it, or a table as
// DuckDB does. Rows and columns that printing left out stay out.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frazil/display/text_cells.h"

namespace frazil {

struct PrintedColumn {
  std::string name;
  // As DataType::short_name() spells it, or kZonedTimestampLabel. Empty if no type was printed.
  std::string label;
  TextCells cells;
};

// DuckDB's type for an instant, whose values end in an offset from UTC.
inline constexpr std::string_view kZonedTimestampLabel = "timestamp with time zone";

struct PrintedTable {
  std::vector<PrintedColumn> columns;
  bool is_series = false;
};

// Throws ArgumentError if the text shows no table, or does not show where its rows end.
PrintedTable read_printed_table(std::string_view text);

}  // namespace frazil
