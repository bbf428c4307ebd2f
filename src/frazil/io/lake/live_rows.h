// A data file without its deleted rows.
#pragma once

#include <functional>

#include "frazil/column/bitmap.h"
#include "frazil/plan/file_dataset.h"

namespace frazil::lake {

// Each function gives a bit for each stored row, which is set if the row is live. Either may be
// empty, and any thread may call them.
struct RowTests {
  std::function<Bitmap()> in_file;  // From deletes by position, which can be counted in advance.
  std::function<Bitmap(size_t morsel)> in_morsel;  // From deletes by value.
  // The columns that the second reads, so that they can be fetched ahead.
  std::vector<std::shared_ptr<const FileDataset>> tested;
};

// `file` must know the rows of its morsels.
std::shared_ptr<const FileDataset> live_rows_of(std::shared_ptr<const FileDataset> file,
                                                RowTests tests);

}  // namespace frazil::lake
