// One of Iceberg's position delete files, whose rows each name a data file and a row of it.
// Thread-safe.
#pragma once

#include <mutex>
#include <unordered_map>

#include "frazil/io/lake/lake_storage.h"
#include "frazil/io/lake/row_mask.h"

namespace frazil::lake {

class PositionDeletes {
 public:
  // The first call reads the file's paths once, so that each call then reads only its own part.
  void apply(const LakeStorage& storage, const ScanFile& file, const std::string& data_path,
             RowMask& mask) const;

 private:
  // From the first to the last row of a morsel that names one data file.
  struct Span {
    size_t morsel;
    size_t first_row;
    size_t end_row;
  };
  using Spans = std::unordered_map<std::string, std::vector<Span>>;

  static Spans find_spans(const FileDataset& rows);

  mutable std::mutex mutex_;
  mutable std::shared_ptr<const FileDataset> rows_;
  mutable Spans spans_;
};

}  // namespace frazil::lake
