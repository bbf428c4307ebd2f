// A column cut into consecutive runs: the groups of an `agg` or `over`, or one run for a `select`.
#pragma once

#include "frazil/column/column.h"

namespace frazil {

struct Segmented {
  Column values;
  Indices offsets;  // One more than the segments, from 0 to values.size().

  size_t count() const { return offsets.size() - 1; }
  size_t start(size_t segment) const { return offsets[segment]; }
  size_t length(size_t segment) const { return offsets[segment + 1] - offsets[segment]; }
};

Segmented one_for_each_segment(const Column& values);

// The rows whose bit is set, in the same segments.
Segmented keep_rows(const Segmented& input, const Bitmap& kept);

// Gives all inputs the same segment lengths, by repeating segments that have one row. The values
// may have any form. Throws ShapeError if lengths differ in any other way.
std::vector<Segmented> broadcast(std::span<const Segmented> inputs);
// Likewise, to the lengths that `offsets` has.
Column broadcast_to(const Segmented& input, const Indices& offsets);

}  // namespace frazil
