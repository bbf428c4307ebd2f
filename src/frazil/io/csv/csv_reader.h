// Reads a morsel of a CSV file: splits a window into fields, and converts those that are asked for.
#pragma once

#include "frazil/io/csv/csv_file.h"

namespace frazil::csv {

// What the readers of one file share. Immutable.
struct ReadPlan {
  TextFile source;
  Syntax syntax;
  NumberStyle numbers;
  std::shared_ptr<const Schema> schema;  // The file's columns that the scan has.
  std::vector<size_t> fields;            // The position of each in a record.
  size_t width = 0;                      // The fields of a whole record.
  bool truncates = false;
  std::shared_ptr<const CsvOptions> options;
  std::shared_ptr<ScanReporter> reporter;
};

std::unique_ptr<MorselReader> open_reader(const ReadPlan& plan, NextBlock next_block);

}  // namespace frazil::csv
