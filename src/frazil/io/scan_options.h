// What a scan reads, and how. Names, values and defaults are those of Python's keywords, which
// docs/files.md explains, and the structs are meant for designated initialisers.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "frazil/base/export.h"
#include "frazil/column/schema.h"
#include "frazil/fs/storage_options.h"
#include "frazil/memory/buffer.h"

namespace frazil {

class DataFrame;
class FileSystem;
class RejectLog;

// A file, folder, glob or URL; or, if `bytes` is set, the contents of a file.
struct Input {
  std::string path;
  Buffer bytes = {};
  // The calling program's own file system for `path`; see file_system_for().
  std::shared_ptr<const FileSystem> host = {};

  static Input of_bytes(std::string_view bytes) {
    return {"in-mem", Buffer::copy_of(bytes.data(), bytes.size())};
  }
};

// The ways in which a file's types may differ from the scan's.
struct ScanCastOptions {
  std::vector<std::string> integer_cast = {};  // Any of "upcast", "allow-float".
  std::vector<std::string> float_cast = {};    // Any of "upcast", "downcast".
  std::vector<std::string> datetime_cast = {};
  std::string missing_struct_fields = "raise";   // Or "insert".
  std::string extra_struct_fields = "raise";     // Or "ignore".
  std::string categorical_to_string = "forbid";  // Or "allow".
};

// What all formats share.
struct ScanOptions {
  std::optional<Schema> schema = {};
  std::string schema_mode = "strict";     // Or "merge".
  std::string missing_columns = "raise";  // Or "insert".
  std::string extra_columns = "raise";    // Or "ignore".
  ScanCastOptions cast_options = {};
  bool glob = true;
  std::vector<std::string> hidden_file_prefix = {};
  // By default on for one folder of Parquet or IPC files.
  std::optional<bool> hive_partitioning = {};
  Schema hive_schema = {};
  bool try_parse_hive_dates = true;
  std::optional<std::string> include_file_paths = {};
  bool use_statistics = true;
  StorageOptions storage_options = {};
  // The read_* functions set these; see widening.h.
  bool may_widen = false;
  bool is_widened = false;
};

// Collects the lines that scans skip. Copies share them. Thread-safe.
class FRAZIL_EXPORT Rejects {
 public:
  Rejects();
  // Columns path, line, column, text and reason: a row for each line, however often it was read.
  DataFrame to_frame() const;
  const std::shared_ptr<RejectLog>& log() const { return log_; }

 private:
  std::shared_ptr<RejectLog> log_;
};

// As `infer_schema_length`: types come from a sample of all the files. See docs/formats.md.
inline constexpr size_t kInferFromSample = SIZE_MAX;

// One or more bytes: `.separator = ';'` or `.separator = "||"`.
struct Separator {
  // NOLINTBEGIN(*-explicit-constructor): arguments should read as themselves
  Separator(char byte = ',') : text(1, byte) {}
  Separator(const char* bytes) : text(bytes) {}
  Separator(std::string bytes) : text(std::move(bytes)) {}
  // NOLINTEND(*-explicit-constructor)
  bool operator==(const Separator&) const = default;

  std::string text;
};

// Where an option of the file's layout is not given, it is detected.
struct CsvOptions {
  bool has_header = true;
  std::optional<Separator> separator = {};
  std::optional<char> quote_char = '"';  // None: quotes are ordinary text.
  // It makes text of a quote, a separator, a line end or itself. Before anything else, it is text.
  std::optional<char> escape_char = {};
  std::optional<char> eol_char = {};
  std::string comment_prefix = {};
  std::optional<std::string> encoding = {};
  std::optional<size_t> skip_lines = {};
  std::optional<size_t> skip_rows = {};
  std::optional<size_t> skip_rows_after_header = {};
  // Takes the first line as the header whenever the file can be read that way, even if that line
  // looks like a title. Python sets it if `has_header` is passed.
  bool prefers_first_line = false;

  std::optional<std::vector<std::string>> new_columns = {};
  std::function<std::vector<std::string>(std::vector<std::string>)> with_column_names = {};
  Schema schema_overrides = {};
  std::vector<DataType> dtypes = {};                             // Overrides by position.
  std::optional<size_t> infer_schema_length = kInferFromSample;  // None: all rows.
  size_t infer_schema_files = SIZE_MAX;

  std::vector<std::string> null_values = {};
  std::map<std::string, std::string> null_values_by_column = {};
  bool empty_string_is_null = true;
  bool try_parse_dates = false;
  std::optional<bool> decimal_comma = {};
  std::optional<char> thousands_separator = {};
  bool keep_leading_zeros = true;

  std::optional<bool> truncate_ragged_lines = {};
  std::optional<bool> raise_if_empty = {};
  bool ignore_errors = false;
  std::string on_bad_lines = "raise";  // Or "skip".
  std::optional<Rejects> rejects = {};
};

struct LinesOptions {
  std::string name = "line";
  std::optional<std::string> encoding = {};
};

struct JsonOptions {
  Schema schema_overrides = {};
  std::optional<size_t> infer_schema_length = kInferFromSample;  // None: all rows.
  std::optional<std::string> encoding = {};
  bool ignore_errors = false;
  std::string on_bad_lines = "raise";  // Or "skip".
  std::optional<Rejects> rejects = {};
};

}  // namespace frazil
