// The nth smallest of some numbers, without sorting them.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

namespace frazil {

// The values at sorted positions `place` and `place + 1`, or twice the last. NaN is the greatest.
// It reorders `values`.
std::pair<double, double> select_pair(std::span<double> values, size_t place);

}  // namespace frazil
