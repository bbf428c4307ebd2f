// The first reads of remote files. Opening one takes a round trip, so many are opened at once.
#pragma once

#include <span>

#include "frazil/fs/input_file.h"
#include "frazil/plan/remote_ranges.h"

namespace frazil {

// Up to this size, the request that opens a file gets all of it.
inline constexpr size_t kSmallFileBytes = 256 << 10;

// How much of each of so many text files is fetched at first. It mostly holds a schema's sample.
size_t first_text_bytes(size_t files);

// Calls `open(i)` for each file on the query's threads, as parallel_for does, while the first bytes
// of the next remote files are on their way.
void open_side_by_side(std::span<const ScanFile> files, const std::function<void(size_t)>& open);

}  // namespace frazil
