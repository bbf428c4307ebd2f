// Reads local files with pread, straight into the caller's memory.
#pragma once

#include <string>

#include "frazil/fs/input_file.h"

namespace frazil {

// The file is kept open if the process can spare a descriptor, so that the scan finishes on this
// version even if it is replaced or removed.
//
// Takes a path as resolve_path() gives it. A pipe or a device gives a PipeInput. Throws IoError.
ScanFile local_file(const std::string& path);

}  // namespace frazil
