// Splitting a task's output into pieces. A row's piece depends on its values alone, so a task that
// runs again sends each row where it went before.
#pragma once

#include "frazil/operator/operators.h"

namespace frazil {

// Gives the number of each row's piece. Thread-safe.
using Splitter = std::function<Vector<uint32_t>(const Batch& keys)>;

Splitter hash_splitter(size_t pieces);
// Piece `i` ends before row `i` of the sorted `bounds`.
Splitter range_splitter(Batch bounds, std::vector<SortOrder> orders);

// Ends a pipeline, keeps the order within each store, and seals them.
std::shared_ptr<Operator> make_scatter(std::vector<StorePtr> pieces, std::vector<size_t> keys,
                                       Splitter splitter);

struct KeySample {
  Batch keys;
  size_t rows;  // That it stands for.
};

KeySample sample_keys(const BatchStore& store, std::span<const size_t> keys);
// The bounds that cut the sampled rows into that many ranges of about one size.
Batch range_bounds(std::span<const KeySample> samples, std::span<const DataType> types,
                   std::span<const SortOrder> orders, size_t ranges);

}  // namespace frazil
