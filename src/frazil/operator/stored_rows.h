// Loading and examining many batches of a sealed store at once.
#pragma once

#include "frazil/algorithm/sort.h"
#include "frazil/store/batch_store.h"

namespace frazil {

std::vector<DataType> types_at(const BatchStore& store, std::span<const size_t> columns);

// The batches from `first` up to `end` as one, which drops them from the store.
Batch take_run(BatchStore& store, size_t first, size_t end);
// All of them as one batch, which empties the store.
Batch take_whole(BatchStore& store, bool in_parallel = false);
// Some of its columns, leaving it as it is.
Batch read_whole(const BatchStore& store, std::span<const size_t> columns);

// Moves one column out of each batch.
std::vector<Column> take_pieces(std::span<Batch> batches, size_t column);

// Whether a store that has rows is sorted by these columns.
bool is_in_order(const BatchStore& store, std::span<const size_t> columns,
                 std::span<const SortOrder> orders);
// Whether all of its rows agree on these columns.
bool has_one_key(const BatchStore& store, std::span<const size_t> keys);

}  // namespace frazil
