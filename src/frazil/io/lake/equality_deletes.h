// Iceberg's equality deletes. A row is deleted if a later delete file has its keys, where null
// equals null. All the files of a set go into one table, so a row takes one look-up however many
// there are. If that table does not fit in memory, the files are read again for each morsel, and
// looked up among the morsel's own keys. Thread-safe.
#pragma once

#include <atomic>

#include "frazil/io/lake/lake_storage.h"
#include "frazil/io/lake/mapped_file.h"
#include "frazil/io/lake/reloadable.h"
#include "frazil/io/scan/files_dataset.h"

namespace frazil::lake {

class EqualityDeletes {
 public:
  // All three must outlive it.
  EqualityDeletes(const EqualitySet& set, const LakeStorage& storage, RecentlyUsed& recent)
      : set_(set), storage_(storage), recent_(recent), mapper_(set.keys) {}

  // A data file's key columns, which the table may have dropped since.
  std::shared_ptr<const FileDataset> keys_in(const ParquetFile& file,
                                             PartitionRow partition) const {
    return mapper_.mapped(file, std::move(partition));
  }

  // A bit for each row of a morsel of those columns, which is set unless it is deleted.
  Bitmap live_rows(const FileDataset& keys, size_t morsel, int64_t sequence_number) const;

 private:
  struct DeletedKeys;
  DeletedKeys load_keys() const;
  const FileDatasets& opened_files() const;
  Bitmap live_by_own_keys(const FileDataset& keys, size_t morsel, int64_t sequence_number) const;

  const EqualitySet& set_;
  const LakeStorage& storage_;
  RecentlyUsed& recent_;
  FileMapper mapper_;
  Reloadable<DeletedKeys> deleted_;
  mutable std::atomic<bool> is_too_large_ = false;
  mutable std::mutex mutex_;
  mutable FileDatasets opened_;
};

}  // namespace frazil::lake
