// Reductions to the central moments of one Float64 argument, or of a pair. Rows with a null are
// left out.
//
// The moments are right to their last bit, however far the mean is from zero. As with sums, they do
// not depend on batches, threads or the order of the rows.
#pragma once

#include <functional>

#include "frazil/function/aggregate/moments.h"
#include "frazil/function/function.h"

namespace frazil {

// Gives a group's result, or returns false for null.
template <typename Central>
using MomentStatistic = std::function<bool(const Central&, double& out)>;

// Only a pair's moments have their means.
Reduction reduce_to_spread(MomentStatistic<Moments<2>> statistic);
Reduction reduce_to_shape(MomentStatistic<Moments<4>> statistic);
Reduction reduce_pairs(MomentStatistic<CoMoments> statistic);

}  // namespace frazil
