// Views of a remote file for one reader, which turn its small reads into large requests. For a
// local file they are the file itself.
#pragma once

#include "frazil/base/export.h"
#include "frazil/fs/input_file.h"

namespace frazil {

// For a reader that goes from the start to the end. Requests run ahead of it, by as much as it has
// read so far, so one that stops early wastes little.
FRAZIL_EXPORT ScanFile in_order(ScanFile file);

// For a reader whose ranges a scan mostly fetches. Where a read finds nothing, it brings the next
// `step` bytes too, but none past `end`.
std::shared_ptr<const InputFile> read_in_steps(std::shared_ptr<const InputFile> file, size_t step,
                                               size_t end);

}  // namespace frazil
