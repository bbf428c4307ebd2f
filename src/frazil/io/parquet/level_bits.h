// Levels as bitmaps, from which the validity and the offsets of nested columns follow a word at a
// time. See file_layout.h for what levels mean.
#pragma once

#include "frazil/column/bitmap.h"

namespace frazil::parquet_io {

// A bit for each level: whether it is `least` or more, and whether it is at most `most`.
Bitmap levels_from(const Vector<uint8_t>& levels, uint8_t least);
Bitmap levels_up_to(const Vector<uint8_t>& levels, uint8_t most);

// Below, `slots` marks those of `count` levels that stand for a row of some column. If it is
// absent, all do.

// The bits of `valid` at the slots; absent if all of those are set.
Bitmap validity_at(const Bitmap& valid, const Bitmap& slots, size_t count);
// For each slot and for the end, how many of `elements` come before it.
Vector<int64_t> offsets_at(const Bitmap& elements, const Bitmap& slots, size_t count);

}  // namespace frazil::parquet_io
