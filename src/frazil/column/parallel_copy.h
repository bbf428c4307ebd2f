// Makes one long column of many flat pieces, on all threads. The result shares their strings.
#pragma once

#include <span>

#include "frazil/column/column.h"

namespace frazil {

Column concat_in_parallel(const DataType& type, std::span<const Column> pieces);

// Row `i` of all the pieces goes to row `places[i]`, and each place is taken once. It is quick if
// the places follow a few thousand ascending runs at most. A nested result is indexed.
Column scatter_in_parallel(const DataType& type, std::span<const Column> pieces,
                           const Indices& places);

}  // namespace frazil
