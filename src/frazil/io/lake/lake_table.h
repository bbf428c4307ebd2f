// One snapshot of a Delta or Iceberg table, as the source of a query. The host reads the table's
// log and lists its files. The engine skips those that it can, and reads the rest as Parquet.
#pragma once

#include <map>

#include "frazil/fs/storage_options.h"
#include "frazil/io/lake/lake_schema.h"
#include "frazil/plan/source.h"
#include "frazil/syntax/options.h"

namespace frazil::lake {

struct ListedFile {
  std::string path;
  size_t size = 0;
};

// The positions of a file's deleted rows, in the format that Delta and Iceberg share.
struct DeletionVector {
  ListedFile file;    // No path if the log itself holds the vector. The size is zero if unknown.
  size_t offset = 0;  // Of its length, which is followed by the vector and a checksum.
  size_t size = 0;    // Of the vector alone.
  size_t deleted_rows = 0;
  std::string held;  // The vector, if the log holds it.
};

// Iceberg's delete files that have the same key columns and apply to the same partitions. They
// delete the rows with their keys from the data files that have a lower sequence number.
struct EqualitySet {
  std::shared_ptr<const LakeSchema> keys;
  std::vector<ListedFile> files;
  std::vector<int64_t> sequence_numbers;
};

struct FileDeletes {
  std::optional<DeletionVector> vector;
  std::vector<size_t> position_files;  // Positions among the listing's.
  std::string logged_path;             // By which those name the data file.
  std::vector<size_t> equality_sets;   // Positions among the listing's.
  int64_t sequence_number = 0;
};

struct PartitionValues {
  Column values;
  // Clear for the files that were written while the table was not partitioned by this column.
  Bitmap is_known;
};

// Each Column is flat, and has a row for each data file.
struct Listing {
  Column paths;
  Column sizes;      // Int64
  Column live_rows;  // Int64, and null where only the files can tell.
  std::map<std::string, PartitionValues> partitions;
  std::map<std::string, MorselBounds> bounds;
  std::vector<FileDeletes> deletes;  // For each data file, or else empty.
  std::vector<ListedFile> position_files;
  std::vector<EqualitySet> equality_sets;
  StorageOptions storage_options;
};

// Any thread may call it.
class FRAZIL_EXPORT TableLog {
 public:
  virtual ~TableLog() = default;

  virtual std::shared_ptr<const LakeSchema> schema() const = 0;
  // At least the files that have rows which pass all `filters`, always in the same order. Bounds
  // are wanted for the columns that are `tested`.
  virtual Listing list(const std::vector<ExprPtr>& filters,
                       const std::vector<std::string>& tested) const = 0;
};

struct LakeTable {
  std::string format;    // "delta" or "iceberg".
  std::string location;  // Without secrets.
  std::shared_ptr<const TableLog> log;
  std::optional<std::string> file_column;  // One more column, with the path of each row's file.
};

FRAZIL_EXPORT std::shared_ptr<const Source> lake_source(LakeTable table);

}  // namespace frazil::lake
