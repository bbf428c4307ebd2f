// One CSV file, as its first lines show it: its layout, its columns, and what their cells are like.
#pragma once

#include "frazil/io/csv/detect.h"
#include "frazil/io/text/bad_lines.h"
#include "frazil/io/text/cell_kinds.h"
#include "frazil/io/text/sampling.h"

namespace frazil::csv {

struct CsvFile {
  TextBody body;
  Syntax syntax;
  std::vector<NumberStyle> styles;  // Those that its numbers may have.
  std::vector<std::string> names;   // None if the file is empty.
  std::vector<CellKinds> kinds = {};
  std::vector<std::pair<std::string, std::string>> warnings = {};  // Topics and messages.

  // Of its first records, those that `kinds` has seen.
  size_t rows = 0;
  std::optional<size_t> unread_offset = {};  // None if they are all.
  bool has_records_of_several_lines = false;
};

// What is given of a scan. Both outlive it.
struct Inspector {
  // Looks at `rows` records. Names are the file's own, or "column_0" and so on, until `rename`.
  CsvFile inspect(const ScanFile& file, size_t rows,
                  const std::function<void(std::vector<std::string>& names)>& rename) const;
  // Looks at the stretch's records, unless it may have started within quotes.
  void add_stretch(CsvFile& file, const Stretch& stretch) const;
  // Looks at all records, in the columns whose names pass `is_wanted`.
  void add_all_records(CsvFile& file,
                       const std::function<bool(const std::string&)>& is_wanted) const;

  // If not, records are looked at only for how they spell the types that are given.
  bool infers_types() const { return !rules.declared && options.infer_schema_length != 0U; }
  // Null if it is to be inferred.
  const DataType* given_type(const std::string& column, size_t position) const;

  const CsvOptions& options;
  const SchemaRules& rules;
};

// The texts that stand for null in a column.
std::vector<std::string> null_texts(const CsvOptions& options, const std::string& column);

}  // namespace frazil::csv
