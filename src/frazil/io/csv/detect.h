// Works out, from the first lines of a CSV file, the parts of its layout that the user left open.
// A file that reads as it stands, with commas, is read so unless it is plainly something else.
#pragma once

#include "frazil/io/csv/records.h"
#include "frazil/io/scan/unite_schemas.h"

namespace frazil::csv {

inline constexpr std::string_view kDetectedSeparators = ",;\t|";

struct Layout {
  Syntax syntax;
  size_t preamble_bytes = 0;           // Before the header.
  bool has_title = false;              // Whether those are more than blank lines and a `sep=` line.
  bool has_guessed_separator = false;  // Whether it is another than a comma, and was not given.
  // If the file is read as one column, but might be a title above a table with this separator.
  std::optional<char> doubted_separator = {};
};

// The syntax that the options give, with the usual one where they are silent.
Syntax given_syntax(const CsvOptions& options);

// `text` lies in an allocated buffer, and goes on unless `is_whole`.
Layout detect_layout(std::string_view text, bool is_whole, const CsvOptions& options,
                     const SchemaRules& rules);

// Whether the first of these rows, which follow the header, looks like more names or units.
bool starts_with_second_header(std::span<const std::vector<Field>> rows);

}  // namespace frazil::csv
