// Opens the files that a table's log names, for one query. Thread-safe.
#pragma once

#include <map>
#include <mutex>

#include "frazil/fs/file_system.h"
#include "frazil/io/lake/lake_table.h"
#include "frazil/io/parquet/parquet_files.h"

namespace frazil::lake {

class LakeStorage {
 public:
  LakeStorage(StorageOptions options, const LakeSchema& schema,
              std::shared_ptr<KnownFooters> footers);

  // It makes no request if the size is known.
  ScanFile find(const ListedFile& file) const;
  // For a file that holds the deletes of many data files, and so is looked up only once.
  ScanFile find_shared(const ListedFile& file) const;
  // Likewise for several, whose requests are made side by side.
  void find_all_shared(std::span<const ListedFile> files) const;
  ParquetFile open_parquet(const ScanFile& file) const { return open_parquet_(file); }

 private:
  const FileSystem& system_for(const std::string& path) const;

  StorageOptions options_;
  SearchOptions search_;
  OpenParquet open_parquet_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<const FileSystem>> by_root_;
  mutable std::map<std::string, ScanFile> shared_;
};

}  // namespace frazil::lake
