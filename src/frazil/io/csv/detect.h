// Detects the parts of a CSV file's dialect that the user did not give, from its first lines. A
// file that is valid as comma-separated is read that way, unless it is clearly something else.
#pragma once

#include "frazil/io/csv/records.h"
#include "frazil/io/scan/unite_schemas.h"

namespace frazil::csv {

inline constexpr std::string_view kDetectedSeparators = ",;\t|";

struct Layout {
  Syntax syntax;
  size_t preamble_bytes = 0;           // Before the header.
  bool has_title = false;              // Whether those are more than blank lines and a `sep=` line.
  bool has_guessed_separator = false;  // It was detected, and is not a comma.
  // Set if the file is read as one column, but might be a title above a table with this separator.
  // It is used for a warning.
  std::optional<char> doubted_separator = {};
};

// The syntax that the options give, with the defaults for those that are not set.
Syntax given_syntax(const CsvOptions& options);

// `text` lies in a padded buffer. `is_whole` says that it is the whole file, and not just its
// start.
Layout detect_layout(std::string_view text, bool is_whole, const CsvOptions& options,
                     const SchemaRules& rules);

// Whether the first of these rows, which follow the header, looks like more names or units.
bool starts_with_second_header(std::span<const std::vector<Field>> rows);

}  // namespace frazil::csv
