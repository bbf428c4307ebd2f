// Reads record batches in pieces that are bounded in bytes, however large the batches are.
#pragma once

#include "frazil/io/ipc/stored_schema.h"
#include "frazil/plan/file_dataset.h"

namespace frazil::ipc {

// Reads the batches at these offsets of a file, or all of a stream. `contents` and `batches`
// outlive the reader. Its errors do not name the file.
std::unique_ptr<MorselReader> read_batches(const ScanFile& file, const Contents& contents,
                                           std::span<const size_t> batches,
                                           std::span<const size_t> columns,
                                           const ReadRequest& request);

}  // namespace frazil::ipc
