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
  std::vector<NumberStyle> styles;          // The styles that its numbers may have.
  std::span<const std::string> names = {};  // None if the file is empty.
  std::shared_ptr<const std::vector<std::string>> shared_names = {};
  std::vector<CellKinds> kinds = {};
  std::vector<std::pair<std::string, std::string>> warnings = {};  // Topics and messages.

  // How many of the first records were sampled into `kinds`.
  size_t rows = 0;
  std::optional<size_t> unread_offset = {};  // Where the rest starts, if there is any.
  bool has_records_of_several_lines = false;

  // Thousands of files may have one header.
  void set_names(std::shared_ptr<const std::vector<std::string>> shared) {
    shared_names = std::move(shared);
    names = *shared_names;
  }
};

// Samples CSV files under a scan's options and schema rules, which must outlive it.
struct Inspector {
  // Samples the first `rows` records. `rename` gets the header's names, or "column_0" and so on.
  CsvFile inspect(const ScanFile& file, size_t rows,
                  const std::function<void(std::vector<std::string>& names)>& rename) const;
  // Samples the stretch's records, unless it may have started within a quoted field.
  void add_stretch(CsvFile& file, const Stretch& stretch) const;
  // Samples all records, in the columns whose names pass `is_wanted`.
  void add_all_records(CsvFile& file,
                       const std::function<bool(const std::string&)>& is_wanted) const;

  // If false, sampling only finds how the file spells values of the given types.
  bool infers_types() const { return !rules.declared && options.infer_schema_length != 0U; }
  // Null if it is to be inferred.
  const DataType* given_type(const std::string& column, size_t position) const;

  const CsvOptions& options;
  const SchemaRules& rules;
};

// The texts that stand for null in a column.
std::vector<std::string> null_texts(const CsvOptions& options, const std::string& column);

}  // namespace frazil::csv
