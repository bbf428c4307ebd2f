// Reads a morsel of a CSV file. It splits a window of records into fields, and converts only the
// columns that are asked for.
#pragma once

#include "frazil/io/csv/csv_file.h"

namespace frazil::csv {

// What the readers of one file share. Immutable.
struct ReadPlan {
  TextFile source;
  Syntax syntax;
  std::shared_ptr<const Schema> schema;  // The file's columns that the scan has.
  std::vector<size_t> fields;            // The position of each in a record.
  std::vector<CellStyle> styles;         // The spelling of each.
  size_t width = 0;                      // The fields of a whole record.
  bool truncates = false;
  bool may_widen = false;  // Whether to throw NeedsWiderTypes for a cell that does not parse.
  std::shared_ptr<const CsvOptions> options;
  std::shared_ptr<ScanReporter> reporter;
};

std::unique_ptr<MorselReader> open_reader(const ReadPlan& plan, NextBlock next_block);

}  // namespace frazil::csv
