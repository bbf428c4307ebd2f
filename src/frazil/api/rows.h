// How users name rows: by an index or a slice that may count from the end, or by a list of indices.
#pragma once

#include "frazil/base/export.h"
#include "frazil/base/row_range.h"
#include "frazil/column/table.h"

namespace frazil {

// Up to here, a call on a Series takes less time than planning it and waking other threads would.
inline constexpr size_t kFewRows = size_t{1} << 16;

// Throws OutOfBoundsError.
FRAZIL_EXPORT size_t resolve_index(int64_t index, size_t size);

// Rows picked by an integer column, where a null index gives a null row.
class ChosenRows {
 public:
  ChosenRows(const Column& indices, size_t size);
  PiecedColumn pick(const PiecedColumn& column) const;
  // `values` has the column's type, and a row for each index or one for all.
  PiecedColumn replace(const PiecedColumn& column, const PiecedColumn& values) const;

 private:
  Indices rows_;
  Bitmap validity_;
};

// The rows of `top` and then of `bottom`, which have one type.
PiecedColumn stack(const PiecedColumn& top, const PiecedColumn& bottom);

}  // namespace frazil
