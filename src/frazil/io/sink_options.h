// Where rows are written, and how. Names, values and defaults are those of Python's keywords, which
// docs/files.md explains, and the structs are meant for designated initialisers.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "frazil/base/export.h"
#include "frazil/fs/storage_options.h"

struct ArrowSchema;

namespace frazil {

class FileSystem;
class Table;

// A folder of files: a subfolder `name=value` for each value of each key.
struct PartitionBy {
  std::string base_path;
  std::vector<std::string> key = {};
  bool include_key = true;
  std::optional<size_t> max_rows_per_file = {};
  std::optional<size_t> approximate_bytes_per_file = {};
  // "overwrite_partitions", "append", "overwrite" or "error". With none, it replaces the numbered
  // files of an earlier run in the partitions that it writes.
  std::optional<std::string> mode = {};
  std::optional<std::string> commit_id = {};
  // Gives a file's path within the folder. `keys` has one row.
  std::function<std::string(size_t index_in_partition, const Table& keys)> file_path_provider = {};
  // With "merge", the types may differ from the folder's as far as a scan can merge them.
  std::string schema_mode = "strict";
};

struct WrittenFile {
  std::string path;
  size_t rows = 0;
  size_t bytes = 0;
};

struct TargetOptions {
  bool mkdir = false;
  StorageOptions storage_options = {};
  std::function<void(const std::vector<WrittenFile>&)> on_published = {};
  // The calling program's own file system for a single file; see file_system_for().
  std::shared_ptr<const FileSystem> host = {};
};

// A path or s3:// URL, a stream, or a partitioned folder.
struct FRAZIL_EXPORT Target {
  // Called in order, on any thread.
  using Write = std::function<void(std::string_view bytes)>;

  // NOLINTBEGIN(*-explicit-constructor): arguments should read as themselves
  template <std::convertible_to<std::filesystem::path> Path>
  Target(const Path& path, TargetOptions options = {})
      : place(std::filesystem::path(path).string()), options(std::move(options)) {}
  Target(PartitionBy partitions, TargetOptions options = {})
      : place(std::move(partitions)), options(std::move(options)) {}
  Target(Write write) : place(std::move(write)) {}
  Target(std::ostream& stream);
  // NOLINTEND(*-explicit-constructor)

  std::variant<std::string, Write, PartitionBy> place;
  TargetOptions options;
};

struct ParquetWriteOptions {
  std::string compression = "zstd";
  std::optional<int> compression_level = {};
  bool statistics = true;
  std::optional<size_t> row_group_size = {};
  std::optional<size_t> data_page_size = {};
  std::map<std::string, std::string> metadata = {};
  std::vector<std::string> omitted_statistics = {};  // Of "min", "max" and "null_count".
  // From describe_arrow_schema(). It must have the frame's names and types, and brings its
  // metadata.
  std::optional<std::string> arrow_schema = {};
  std::vector<std::string> bloom_filters = {};  // The columns that get one in each row group.
};

// Takes ownership of the schema, and releases it.
FRAZIL_EXPORT std::string describe_arrow_schema(ArrowSchema* schema);

struct IpcWriteOptions {
  std::string compression = "uncompressed";  // Or "lz4", "zstd".
  std::optional<size_t> record_batch_size = {};
  bool string_views = true;  // Readers older than Arrow 15 need this off.
};

struct TextCompression {
  std::string compression = "uncompressed";  // Or "gzip", "zstd".
  std::optional<int> compression_level = {};
  bool check_extension = true;
};

struct CsvWriteOptions {
  bool include_bom = false;
  bool include_header = true;
  char separator = ',';
  std::string line_terminator = "\n";
  char quote_char = '"';
  std::string quote_style = "necessary";  // Or "always", "non_numeric", "never".
  std::string null_value = {};
  std::optional<std::string> datetime_format = {};
  std::optional<std::string> date_format = {};
  std::optional<std::string> time_format = {};
  std::optional<bool> float_scientific = {};
  std::optional<size_t> float_precision = {};
  bool decimal_comma = false;
  TextCompression compression = {};
};

}  // namespace frazil
