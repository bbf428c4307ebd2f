// Works out, from the first lines of a CSV file, the parts of its layout that the user left open.
// A file that reads as a comma-separated table from its first line is always taken for one.
#pragma once

#include "frazil/io/csv/records.h"
#include "frazil/io/scan_options.h"

namespace frazil::csv {

struct Layout {
  Syntax syntax;
  size_t preamble_bytes = 0;  // Before the header.
  bool has_title = false;     // Whether those are more than blank lines and a `sep=` line.
  bool decimal_comma = false;
  // Whether the decimal commas could all be marks between thousands.
  bool commas_are_ambiguous = false;
};

// The syntax that the options give, with the usual one where they are silent.
Syntax given_syntax(const CsvOptions& options);

// `text` lies in an allocated buffer, and goes on unless `is_whole`.
Layout detect_layout(std::string_view text, bool is_whole, const CsvOptions& options);

// Whether the first of these rows, which follow the header, looks like more names or units.
bool starts_with_second_header(std::span<const std::vector<Field>> rows);

}  // namespace frazil::csv
