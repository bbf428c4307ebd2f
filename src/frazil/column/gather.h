// Gathering, flattening and concatenating. All of it dispatches on physical storage and never
// casts.
#pragma once

#include "frazil/base/export.h"
#include "frazil/column/column.h"

namespace frazil {

// The rows at `indices`, null where `validity` is clear. No value is copied: the result is indexed
// or constant. An index must be within the column unless that is empty and all rows are null.
FRAZIL_EXPORT Column take(const Column& column, const Indices& indices,
                          const Bitmap& validity = {});

// The same rows in flat form. Strings keep sharing their heaps.
FRAZIL_EXPORT Column flatten(Column column);

inline Column gather(const Column& column, const Indices& indices, const Bitmap& validity = {}) {
  return flatten(take(column, indices, validity));
}

Bitmap gather_bits(const Bitmap& bits, const Indices& indices);
// Copies values of `width` bytes: `out[i] = values[indices[i]]`.
// `count` is the number of `values`, which says whether they can be in cache.
void gather_values(const void* values, size_t width, const Indices& indices, void* out,
                   size_t count = 0);

// A flat column that holds no strings of rows that filters and joins dropped. Use it for data that
// outlives its batch, which would otherwise keep whole string heaps alive.
FRAZIL_EXPORT Column compact(const Column& column);

// A sliced List, Map or Array column still has all the original's elements. This gives a flat one
// that has only the elements of its own rows.
Column trim_elements(const Column& lists);

// One compact column from pieces of `type`, in any form.
FRAZIL_EXPORT Column concat_columns(const DataType& type, std::span<const Column> pieces);

// Slices that still lie side by side, as the batches of a table do, as one and without a copy. For
// any other pieces, a null Column.
Column rejoined(std::span<const Column> pieces);
// Of flat pieces.
Bitmap concat_validity(std::span<const Column> pieces);

// The rows of a Boolean column that are true: neither false nor null.
Indices true_rows(const Column& mask);

}  // namespace frazil
