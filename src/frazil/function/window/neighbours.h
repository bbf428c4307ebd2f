// What fills and interpolation share.
#pragma once

#include "frazil/function/long_loops.h"
#include "frazil/function/segmented.h"

namespace frazil {

// For each row, the nearest valid one at most `limit` rows before it, or after it if `backward`;
// else RowPicker::kNullRow.
Vector<uint32_t> nearest_valid_rows(const Segmented& input, bool backward, size_t limit);

// Calls `visit(first, end, segment)` for each run of nulls within a segment.
template <typename Visit>
void for_each_gap(const Segmented& input, const Visit& visit) {
  const size_t rows = input.values.size();
  if (!input.values.validity()) return;
  const Indices nulls = Indices::of_set_bits(invert(input.values.validity(), rows), rows);
  StopPacer pacer;
  size_t segment = 0;
  for (const uint32_t* next = nulls.begin(); next != nulls.end();) {
    const size_t first = *next;
    while (input.start(segment + 1) <= first) ++segment;
    size_t end = first;
    for (; next != nulls.end() && *next == end && end < input.start(segment + 1); ++next) ++end;
    visit(first, end, segment);
    pacer.count(end - first);
  }
}

}  // namespace frazil
