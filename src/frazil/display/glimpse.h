// A table turned on its side: a line for each column, with its type and its first values.
//
//   Rows: 2
//   Columns: 2
//   $ item  <str> 'bolt', 'nut'
//   $ price <f64> 0.25, null
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "frazil/base/export.h"
#include "frazil/column/table.h"
#include "frazil/display/text_cells.h"

namespace frazil {

class FRAZIL_EXPORT Glimpse {
 public:
  // `first_rows` are those to show, of a table with `height` rows. `spell` gives their values as
  // the calling language writes them.
  Glimpse(const Table& first_rows, size_t height, int64_t max_name_length,
          const std::function<TextCells(const PiecedColumn&)>& spell);

  std::string to_string() const;
  // A row for each column: "column", "dtype" and the list "values".
  Table to_table() const;

 private:
  struct Line {
    std::string name;
    std::string type;
    TextCells values;
  };

  size_t height_;
  std::vector<Line> lines_;
};

}  // namespace frazil
