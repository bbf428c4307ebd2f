// One CSV file, as its first lines show it: its layout, its columns, and what their cells are like.
#pragma once

#include "frazil/io/csv/detect.h"
#include "frazil/io/text/bad_lines.h"
#include "frazil/io/text/cell_kinds.h"
#include "frazil/io/text/text_dataset.h"

namespace frazil::csv {

struct CsvFile {
  TextBody body;
  Syntax syntax;
  NumberStyle numbers;
  std::vector<std::string> names;  // None if the file is empty.
  std::vector<CellKinds> kinds;
  bool has_rows = false;
  std::vector<std::pair<std::string, std::string>> warnings;  // Topics and messages.
};

// Looks at `inference_rows` rows. Names are the file's own, or "column_0" and so on.
CsvFile inspect(const ScanFile& file, const CsvOptions& options, size_t inference_rows,
                const std::function<void(std::vector<std::string>& names)>& rename);

// The texts that stand for null in a column.
std::vector<std::string> null_texts(const CsvOptions& options, const std::string& column);

}  // namespace frazil::csv
