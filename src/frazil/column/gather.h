// Picking, flattening and joining rows. All of it dispatches on physical storage and never casts.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

// The rows at `indices`, null where `validity` is clear. No value is copied: the result is indexed
// or constant. An index must be within the column unless that is empty and all rows are null.
Column take(const Column& column, const Indices& indices, const Bitmap& validity = {});

// The same rows in flat form. Strings keep sharing their heaps.
Column flatten(Column column);

inline Column gather(const Column& column, const Indices& indices, const Bitmap& validity = {}) {
  return flatten(take(column, indices, validity));
}

Bitmap gather_bits(const Bitmap& bits, const Indices& indices);
// Copies values of `width` bytes: `out[i] = values[indices[i]]`.
// `count` is the number of `values`, which says whether they can be in cache.
void gather_values(const void* values, size_t width, const Indices& indices, void* out,
                   size_t count = 0);

// Flat, and without the strings that filters and joins dropped. For whatever outlives its batch.
Column compact(const Column& column);

// A flat List, Map or Array column whose elements are just those of its rows. A slice has them all.
Column trim_elements(const Column& lists);

// One compact column from pieces of `type`, in any form.
Column concat_columns(const DataType& type, std::span<const Column> pieces);

// The rows of a Boolean column that are true: neither false nor null.
Indices true_rows(const Column& mask);

}  // namespace frazil
