// Skipping rows by a file's page indexes and Bloom filters, once bounds have skipped what they can.
#pragma once

#include "frazil/plan/file_dataset.h"
#include "frazil/plan/pruning.h"

namespace frazil {

// Drops pieces, and trims others to the rows from the first to the last page that may pass the
// scan's filters. Indexes seldom help where values are shuffled, so a few groups are tried first.
void prune_by_indexes(const Scan& scan, const FileDataset& dataset,
                      std::span<const ReadyFilter> key_filters, std::vector<ScanPiece>& pieces);

}  // namespace frazil
