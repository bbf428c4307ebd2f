// Finds the sums over windows that overflow. Their terms are added in no particular order, so what
// happens on the way says nothing: only the exact totals do.
#pragma once

#include <functional>

#include "frazil/column/column.h"

namespace frazil {

// `values` is flat, of integers, Durations or Decimals. `roll` gives the wrapping sums of a widened
// column, of at most `most_terms` terms each. The result is flagged, as in overflow.h.
Column checked_sums(const Column& values, size_t most_terms,
                    const std::function<Column(const Column& wide)>& roll);

}  // namespace frazil
