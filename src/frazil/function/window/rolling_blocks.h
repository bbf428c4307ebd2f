// Sums, means and extremes over windows of a fixed number of rows, in constant time for each row.
#pragma once

#include "frazil/function/window/window_bounds.h"

namespace frazil {

enum class BlockStatistic : uint8_t { Sum, Min, Max, Mean };

// The values are widened, and Float64 for a mean.
Column roll_in_blocks(const Segmented& input, const WindowPlan& plan, BlockStatistic statistic);

}  // namespace frazil
