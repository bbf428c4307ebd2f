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
  ParquetFile open_parquet(const ScanFile& file) const { return open_parquet_(file); }

 private:
  StorageOptions options_;
  SearchOptions search_;
  OpenParquet open_parquet_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<const FileSystem>> by_root_;
};

}  // namespace frazil::lake
