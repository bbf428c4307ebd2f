// Any reduction over window frames. States are only ever merged, never subtracted, so a frame's
// result is as exact as the plain aggregate's, and only a frame's own total can overflow.
#pragma once

#include <vector>

#include "frazil/function/window/frames.h"

namespace frazil {

// What Accumulator::export_state gives, in flat columns.
using ReductionStates = std::vector<Column>;

// The state of each row alone. Rows that are clear in `kept` get the state of no rows.
ReductionStates states_of_rows(const Reduction& reduction, std::span<const Column> arguments,
                               const Bitmap& kept, size_t rows);

// One result for each frame. Prefixes take constant time each, and other frames the logarithm of
// their width.
Column reduce_frames(const Reduction& reduction, ReductionStates states, const Frames& frames);

// Likewise, for frames that have `distinct_by`.
Column reduce_distinct_in_frames(const Reduction& reduction, std::span<const Column> arguments,
                                 const Bitmap& kept, const Frames& frames);

}  // namespace frazil
