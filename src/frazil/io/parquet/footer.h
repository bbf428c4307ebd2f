// A Parquet file's metadata, which libparquet parses. Immutable; it does not keep the file open.
// Columns are the top-level ones, in the file's order.
#pragma once

#include <map>
#include <optional>

#include "frazil/column/column.h"
#include "frazil/column/schema.h"
#include "frazil/fs/input_file.h"
#include "frazil/io/parquet/format.h"
#include "frazil/io/stored_types.h"

namespace parquet {
class FileMetaData;
}

namespace frazil::parquet_io {

struct ChunkStatistics {
  // One row each, or placeholders where unknown.
  Column lower;
  Column upper;
  std::optional<uint64_t> null_count;
};

// INT96 timestamps have no unit of their own. They take that of the given schema, or else of the
// stored one, or else `usual_unit`.
struct Int96Rules {
  std::shared_ptr<const Schema> given = {};
  TimeUnit usual_unit = TimeUnit::Nanoseconds;
};

class Footer {
 public:
  struct StoredColumn {
    std::vector<int> leaves;
    std::optional<FlatColumn> flat;  // If our own decoder knows its type.
    DataType decoded_type;           // As the schema's, but without UUIDs, and with placeholders.
    bool has_int96 = false;
    bool has_given_type = false;
    std::string refusal;  // Why it cannot be read, if so. The schema then has it as Binary.
  };

  explicit Footer(ScanFile file, const Int96Rules& int96 = {});

  const ScanFile& file() const { return file_; }
  const std::map<std::string, std::string>& key_values() const { return key_values_; }
  const Schema& schema() const { return schema_; }
  const StoredColumn& column(size_t index) const { return columns_[index]; }
  std::span<const size_t> group_rows() const { return group_rows_; }
  const std::shared_ptr<parquet::FileMetaData>& metadata() const { return metadata_; }

  // None unless our own decoder knows the chunk's type and all its encodings.
  std::optional<ChunkLocation> flat_chunk(size_t group, size_t column) const;
  ChunkStatistics statistics(size_t group, size_t column) const;

  // Corrects libparquet's type for a column where that holds 128-bit integers.
  void restore_wide_integers(size_t column, ArrowSchema& schema) const;

  // Call it in a catch block. Rethrows as one of our errors, which names the file and the column.
  [[noreturn]] void rethrow_in_context(std::optional<size_t> column = {}) const;

 private:
  void hide_wide_integers();
  void read_schema(const Int96Rules& int96);
  DataType with_int96_units(const StoredColumn& column, const DataType& type,
                            const DataType& wanted) const;
  bool trusts_bounds(const StoredColumn& column) const;
  void read_group_rows();

  ScanFile file_;
  std::map<std::string, std::string> key_values_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<WideInteger> wide_integers_;
  Schema schema_;
  std::vector<StoredColumn> columns_;
  std::vector<size_t> group_rows_;
};

}  // namespace frazil::parquet_io
