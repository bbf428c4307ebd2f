// Opens the data files of a listing for one query, each with the table's columns and without its
// deleted rows. Thread-safe. The datasets keep it alive, so it must be made with make_shared.
#pragma once

#include "frazil/io/lake/equality_deletes.h"
#include "frazil/io/lake/live_rows.h"
#include "frazil/io/lake/position_deletes.h"
#include "frazil/io/scan/files_dataset.h"

namespace frazil::lake {

class DataFiles : public std::enable_shared_from_this<DataFiles> {
 public:
  DataFiles(Listing listing, const std::shared_ptr<const LakeSchema>& schema,
            std::shared_ptr<KnownFooters> footers);

  const Listing& listing() const { return listing_; }
  // By their positions in the listing.
  FileDatasets open(std::span<const size_t> files) const;

 private:
  std::shared_ptr<const FileDataset> open(size_t file, const ScanFile& found) const;
  FetchedRanges fetch_deletes(std::span<const size_t> files) const;
  PartitionRow partition_of(size_t file) const;
  RowMask mask_of(size_t file, size_t rows) const;
  void add_equality_tests(size_t file, const ParquetFile& stored, RowTests& tests) const;

  Listing listing_;
  LakeStorage storage_;
  FileMapper mapper_;
  mutable RecentlyUsed recent_;
  std::vector<PositionDeletes> position_deletes_;
  std::deque<EqualityDeletes> equality_deletes_;
};

}  // namespace frazil::lake
