// Statistics of window frames that have no small state to merge. Each gives one result for each
// frame, from the rows of the flat `values` that are set in `kept` and are not null.
#pragma once

#include "frazil/function/order/ranking.h"
#include "frazil/function/window/frames.h"

namespace frazil {

// A frame's quantile lies its share of the way between its pair of values.
struct QuantilePairs {
  Segmented pairs;
  Segmented shares;
};
QuantilePairs quantile_pairs_of_frames(const Column& values, const Bitmap& kept,
                                       const Frames& frames, double quantile,
                                       Interpolation interpolation);

// Of equally common values, the one that comes first.
Column modes_of_frames(const Column& values, const Bitmap& kept, const Frames& frames);

// For a call of "discrete_quantile", "median_deviation" or "value_entropy"; else empty.
using FrameStatistic =
    std::function<Column(const Column& values, const Bitmap& kept, const Frames&)>;
FrameStatistic frame_statistic(std::string_view function, const Options& options);

}  // namespace frazil
