// What a file's own indexes can tell about a run of its morsels, such as a Parquet row group.
// It is finer than a dataset's bounds, but each answer costs a read.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "frazil/plan/remote_ranges.h"
#include "frazil/plan/source.h"

namespace frazil {

// One column's pages.
struct PageBounds {
  std::vector<size_t> first_rows;  // Within the group: ascending, and from zero.
  MorselBounds bounds;             // A row for each page.
};

// Columns are named by their positions in the dataset, which outlives this.
struct GroupIndexes {
  size_t first_morsel = 0;
  size_t end_morsel = 0;
  std::function<std::optional<PageBounds>(size_t column)> pages;
  // False only if no row has any of the values, which are flat and not null.
  std::function<bool(size_t column, const Column& values)> may_hold;
  // For a remote file: what the two above will read for these columns, and where the pages of the
  // third are listed.
  using Columns = std::vector<size_t>;
  std::function<FileRanges(const Columns& bounded, const Columns& sought, const Columns& read)>
      ranges = {};
};

// For a dataset that wraps another. `position_of` gives a column's position in that one, or none if
// the column is not stored there as it is.
GroupIndexes renumbered(GroupIndexes indexes,
                        const std::function<std::optional<size_t>(size_t column)>& position_of);

}  // namespace frazil
